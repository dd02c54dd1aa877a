# The demand study's five models, and the seasonal naive, over 1,000 random windows.
# The series is the weekly mean of the daily sales of 50 items in 10 stores.
# Publisher: Kaggle (Store Item Demand Forecasting Challenge), through a third party's copy.
datasets:
  - name: stores
    source:
      url: https://raw.githubusercontent.com/mollyryanruby/sales_forecasting/09c617308ddf86581ce3d1545966637aa5b3324c/data/demand-forecasting-kernels-only.zip
      sha256: 805a631a417ffce418276bfc8bf5654bdc1c07aa0b433d354bf37c6a09ea8ccd
      member: train.csv
    time: date
    target: sales
    duplicates: mean
    resample: {to: weekly, how: mean, partial: keep}

backtest: {test: 52, horizon: 52, random: 1000}

models:
  - seasonal_naive
  - name: sarimax
    type: arima
    order: [1, 1, 1]
    seasonal_order: [1, 0, 1, 52]
    transform: log
  - {type: holt_winters, trend: additive, seasonal: additive, transform: log}
  - type: xgboost
    lags: 52
    n_estimators: 50
    max_depth: 3
    learning_rate: 0.2
    subsample: 0.8
    colsample_bytree: 0.8
    transform: log
  - type: hybrid
    base: {type: holt_winters, trend: additive, seasonal: additive}
    residual:
      type: xgboost
      lags: 52
      n_estimators: 50
      max_depth: 3
      learning_rate: 0.2
      subsample: 0.8
      colsample_bytree: 0.8
    transform: log
  - type: lstm
    lags: 52
    units: [32, 32]
    dropout: 0.1
    dense: 64
    strategy: direct
    loss: mape  # Of the logarithms themselves: z-scores are too near zero to divide by.
    patience: 5
    min_delta: 0.001
    transform: log

metrics: [smape_log, smape, bias, mae, rmse]
