# The sales study's ten models on Bolivia's monthly demand for LPG, in thousand barrels.
# Publisher: JODI-Oil (jodidata.org), through a third party's copy.
# This is NOT the study's own series, which came from INE Bolivia in an edition that could not be
# found. The results are no reproduction of the study's.
datasets:
  - name: lpg
    source:
      url: https://raw.githubusercontent.com/sleep2117/macro_strategy/0a37c472ad244a928ab9da97f22e01ebc59a8b24/jodi_etl/data/split/secondary/BO/NewProcedure_Secondary_CSV_BO.parquet
      sha256: 684224a222ea8e6d69f4ba8e4e38ae38e9ef85ce6aba0645d607a5d6e0b38697
    where: {ENERGY_PRODUCT: LPG, FLOW_BREAKDOWN: TOTDEMO, UNIT_MEASURE: KBBL}
    time: TIME_PERIOD
    target: OBS_VALUE
    start: 2003-01
    end: 2016-12
    valid: {min: 100}  # Three zeros, and five values of 80 to 86 in 2013, are reporting faults.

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
  - {name: sarima_pmdarima, type: auto_arima, engine: pmdarima}  # The same task, another engine.
  - {type: mlp, hidden_layer_sizes: [15], solver: lbfgs, max_iter: 1000}
  - {type: decision_tree, max_depth: 5, min_samples_split: 3, min_samples_leaf: 1}
  - {type: svr, kernel: poly, C: 3, epsilon: 0.1}
  - {type: lstm, units: 100, activation: relu, loss: mse}

metrics: [rmse, mae, mse, r2, r, mase, peak_similarity, peak_lag]
