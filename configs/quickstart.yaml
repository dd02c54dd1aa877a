# The sales study's ten models, and the seasonal naive, on two real series that need no download.
datasets:
  - name: wine  # Monthly sales by Australian wine makers, shipped with pmdarima.
    source: {builtin: wineind}
  - name: equipment  # Monthly index of electrical equipment in the euro area, with statsmodels.
    source: {builtin: elec_equip}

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
