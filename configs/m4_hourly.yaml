# The M4 competition's 414 hourly series, tested as in the competition: the last 48 hours of each.
# Publisher: the M4 organisers. Their seasonal naive scored sMAPE 13.912 and MASE 1.193.
datasets:
  - name: m4_hourly
    source:
      url: https://raw.githubusercontent.com/Mcompetitions/M4-methods/6c1067e5a57161249b17289a565178dc7a3fb3ca/Dataset/Train/Hourly-train.csv
      sha256: ea59b7783573c49077a835ab6465c7d66f1474783360f310988a9a737fbca62f
      test:
        url: https://raw.githubusercontent.com/Mcompetitions/M4-methods/6c1067e5a57161249b17289a565178dc7a3fb3ca/Dataset/Test/Hourly-test.csv
        sha256: 71a57fccb15e534d973626ada4fb87febf789e9317715b7cc6dd3b5f90db6f42
    series: V1
    freq: hourly
backtest:
  align: end
models:
  - seasonal_naive
  - {name: mstl_ets, type: ets, mstl: [24, 168]}
  - {name: mstl_arima, type: auto_arima, mstl: [24, 168]}
  - auto
metrics: [mase, smape]
