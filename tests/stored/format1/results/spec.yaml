name: every_model
seed: 42
datasets:
- source:
    builtin: macrodata
  target:
  - realgdp
  past:
  - realinv
  start: '1995Q1'
  duplicates: error
  diagnostics: false
  name: economy
  season: 4
  backtest:
    test: 12
    horizon: 2
    stride: 2
    refit: never
    delay: 0
    align: calendar
    levels:
    - 80.0
    train_scores: true
backtest:
  test: 12
  horizon: 2
  refit: never
  align: calendar
  levels:
  - 80.0
models:
- type: seasonal_naive
  bias_adjust: false
- type: ensemble
  name: all
  bias_adjust: false
  members:
  - type: drift
    bias_adjust: false
  - type: mean
    transform:
    - boxcox
    - diff
    bias_adjust: true
  - type: moving_average
    bias_adjust: false
    tune:
      window:
      - 2
      - 3
    window: 3
  - type: ses
    bias_adjust: false
    mstl:
    - 4
    engine: native
  - type: holt_winters
    bias_adjust: false
    engine: statsmodels
    trend: additive
    damped: false
    seasonal: auto
  - type: ets
    bias_adjust: false
    engine: native
    error: auto
    trend: auto
    seasonal: auto
    average: true
  - type: theta
    bias_adjust: false
    engine: native
    variant: standard
    seasonal: auto
  - type: croston
    bias_adjust: false
    variant: classic
    alpha: 0.1
  - type: tsb
    bias_adjust: false
    alpha_d: 0.1
    alpha_p: 0.1
  - type: auto_arima
    bias_adjust: false
    engine: native
    seasonal: true
    stepwise: true
    max_p: 5
    max_d: 2
    max_q: 5
    max_P: 2
    max_D: 1
    max_Q: 2
    max_order: 5
  - type: auto_arima
    bias_adjust: false
    engine: pmdarima
    seasonal: false
    stepwise: true
    max_p: 5
    max_d: 2
    max_q: 5
    max_P: 2
    max_D: 1
    max_Q: 2
    max_order: 5
  - type: arima
    bias_adjust: false
    engine: statsmodels
    order:
    - 1
    - 1
    - 1
    seasonal_order:
    - 0
    - 0
    - 0
  - type: hybrid
    bias_adjust: false
    base:
      type: naive
      bias_adjust: false
    residual:
      type: ar
      bias_adjust: false
      rolling_statistics:
      - mean
      scope: local
      scale: standard
      pad: false
      max_windows: 250000
  - type: linear
    bias_adjust: false
    rolling:
    - 4
    rolling_statistics:
    - mean
    calendar:
    - quarter
    scope: local
    scale: standard
    pad: false
    max_windows: 250000
    alpha: 1.0
    l1_ratio: 0.0
  - type: decision_tree
    bias_adjust: false
    rolling_statistics:
    - mean
    scope: local
    scale: standard
    pad: false
    max_windows: 250000
    max_depth: 2
    min_samples_split: 2
    min_samples_leaf: 1
    max_features: 1.0
  - type: random_forest
    bias_adjust: false
    rolling_statistics:
    - mean
    scope: local
    scale: standard
    pad: false
    max_windows: 250000
    max_depth: 2
    min_samples_split: 2
    min_samples_leaf: 1
    max_features: 1.0
    n_estimators: 2
  - type: svr
    bias_adjust: false
    rolling_statistics:
    - mean
    scope: local
    scale: standard
    pad: false
    max_windows: 10000
    kernel: rbf
    C: 1.0
    epsilon: 0.1
    degree: 3
    gamma: scale
    coef0: 0.0
  - type: mlp
    bias_adjust: false
    rolling_statistics:
    - mean
    scope: local
    scale: standard
    pad: false
    max_windows: 250000
    engine: sklearn
    hidden_layer_sizes:
    - 4
    activation: relu
    solver: adam
    loss: squared_error
    alpha: 0.0001
    learning_rate_init: 0.001
    batch_size: 200
    max_iter: 200
  - type: xgboost
    bias_adjust: false
    rolling_statistics:
    - mean
    scope: global
    scale: standard
    pad: false
    max_windows: 250000
    n_estimators: 2
    max_depth: 2
    learning_rate: 0.1
    subsample: 1.0
    colsample_bytree: 1.0
    min_child_weight: 1.0
    gamma: 0.0
    reg_alpha: 0.0
    reg_lambda: 1.0
    max_bin: 256
    objective: reg:squarederror
  - type: lstm
    bias_adjust: false
    rolling_statistics:
    - mean
    scope: local
    scale: standard
    pad: false
    max_windows: 250000
    units:
    - 2
    activation: tanh
    dropout: 0.0
    loss: mse
    learning_rate: 0.001
    batch_size: 32
    epochs: 2
    min_delta: 0.0
    validation_split: 0.2
  - type: bsts
    bias_adjust: false
    trend: linear
    seasonal: auto
    ar: 0
    spike_and_slab: true
    expected_model_size: 1.0
    dynamic: false
    draws: 100
    burn: 200
  - type: gam
    bias_adjust: false
    trend: smooth
    basis: spline
    trend_k: 10
    season_k: 24
    method: reml
    link: identity
  - type: auto
    bias_adjust: false
  combine: mean
limits: {}
prefer: accurate
