# The sales study's ten models on its third data set: a Brazilian retailer's daily sales.
# Publisher: TEVEC Systems, on Kaggle, through a third party's copy.
datasets:
  - name: brazil
    source:
      url: https://raw.githubusercontent.com/damai10/demand-forecasting-retail/37780a7461050aa0e020c5b2fe52e46229d27539/mock_kaggle.csv
      sha256: 1033e1f934a3adb2f17505db4ac380204e092df6fcfe532fd1f2a9e0665503a6
    time: Date
    target: Sales
    gaps: ignore  # As in the study, the rows count as consecutive though six dates are absent.
    season: 7

backtest: {test: 30%, horizon: 1, refit: never}

# The study does not give its lags. Every learner reads the default: a season and one more (8).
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
