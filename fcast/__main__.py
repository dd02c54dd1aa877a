from fcast.cli.main import main

main()
