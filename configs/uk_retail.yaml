# The sales study's ten models on its fourth data set: monthly retail sales in Great Britain.
# Publisher: Office for National Statistics, release of 2024-05-24, through a third party's copy.
datasets:
  - name: britain
    source:
      url: https://raw.githubusercontent.com/duong4595/ib93y0-dissertation/4fc4a782f616eefbd4a30d8619d58e46cc83c806/data/poundsdata.xlsx
      sha256: a622289f909d65b40600aac7abccf40801a533f59b02ba06b026f3824976a647
      sheet: VolSAT
    time: Time Period
    target: All Retailing excluding automotive fuel
    start: 1994-01
    end: 2016-01

backtest: {test: 30%, horizon: 1, refit: never}

# The study does not give its lags. Every learner reads the default: a season and one more (13).
models:
  - naive
  - seasonal_naive
  - {type: moving_average, window: 3}
  - ses
  - {type: ar, most_correlated: 3}
  - {name: arima, type: auto_arima, seasonal: false, information_criterion: aic}
  - {name: sarima, type: auto_arima, information_criterion: aic}
  - {type: mlp, hidden_layer_sizes: [10, 10], solver: adam, max_iter: 1000}
  - {type: decision_tree, max_depth: 5, min_samples_split: 3, min_samples_leaf: 1}
  - {type: svr, kernel: poly, C: 1, epsilon: 0.1}
  - {type: lstm, units: 100, activation: relu, loss: mse}

metrics: [rmse, mae, mse, r2, r, mase, peak_similarity, peak_lag]
