# The same four methods on the native engine and on the libraries: like scores at unlike costs.
# latency.csv has the times; startup_s there is the cost of importing each engine.
datasets:
  - name: wine  # Monthly sales by Australian wine makers, shipped with pmdarima.
    source: {builtin: wineind}

# Two origins, refitted at each: pmdarima's search takes seconds a time.
backtest: {test: 24, horizon: 12}

models:
  - seasonal_naive
  - ses
  - {name: ses_statsmodels, type: ses, engine: statsmodels}
  - {type: holt_winters, seasonal: additive}
  - {name: holt_winters_statsmodels, type: holt_winters, seasonal: additive, engine: statsmodels}
  - {type: arima, order: [0, 1, 1], seasonal_order: [0, 1, 1]}
  - name: arima_statsmodels
    type: arima
    order: [0, 1, 1]
    seasonal_order: [0, 1, 1]
    engine: statsmodels
  # The two searches test for a seasonal difference in different ways, so both are given it.
  - {type: auto_arima, D: 1, information_criterion: aicc}
  - {name: auto_arima_pmdarima, type: auto_arima, D: 1, information_criterion: aicc, engine: pmdarima}

metrics: [mase, rmse, smape]
