# The spec of the frozen results beside it. Neither may be edited or made again.
# The ensemble holds one of each saved class, which keeps the folder small.
datasets:
  - name: economy
    source: {builtin: macrodata}
    target: realgdp
    past: realinv
    start: 1995Q1
    diagnostics: false
backtest: {test: 12, horizon: 2, refit: never, levels: [80]}
models:
  - seasonal_naive
  - name: all
    type: ensemble
    members:
      - drift
      - {type: mean, transform: [boxcox, diff], bias_adjust: true}
      - {type: moving_average, tune: {window: [2, 3]}}
      - {type: ses, mstl: 4}
      - {type: holt_winters, engine: statsmodels}
      - {type: ets, average: true}
      - theta
      - croston
      - tsb
      - auto_arima
      - {type: auto_arima, engine: pmdarima, seasonal: false}
      - {type: arima, engine: statsmodels}
      - {type: hybrid, base: naive, residual: ar}
      - {type: linear, rolling: 4, calendar: quarter}
      - {type: decision_tree, max_depth: 2}
      - {type: random_forest, n_estimators: 2, max_depth: 2}
      - svr
      - {type: mlp, hidden_layer_sizes: 4}
      - {type: xgboost, n_estimators: 2, max_depth: 2, scope: global}
      - {type: lstm, units: 2, epochs: 2}
      - {type: bsts, draws: 100}
      - gam
      - auto
