# The parcel study's full design on SIMULATED parcels: 16 regions, 2 services, five events, by ship
# date, no Saturdays. In the simulator the first hop of one day drives the next day's lateness.
# It shows what the models can find, and says nothing about any real carrier.
name: parcel_delay_simulated
datasets:
  # The study's first evaluation: ten days after day 260.
  - &simulated
    name: simulated_ten_ahead
    source: {builtin: simulated_parcels}
    series: [region, service]
    drop_weekdays: [sat]
    end: 2021-11-12
    tracking:
      id: shipment
      events: {source: {builtin: simulated_parcel_events}}
      chain: [departed, first_hub, destination_hub, out_for_delivery, delivered]
      shipped: ship_date
      due: due
      late_after: 24h
      by: shipped
      min_periods: 150 # Leaves out the nine series that have only a few months.
  # Its second: ten rolling origins, one day ahead.
  - {<<: *simulated, name: simulated_rolling, backtest: {horizon: 1}}
backtest: {test: 10, horizon: 10, levels: [90]}
models:
  - naive
  - {type: auto_arima, covariates: []} # The study's ARIMA has no regressors.
  - {name: arima_with_events, type: auto_arima} # Not in the study.
  - {type: bsts, trend: linear, ar: 3, dynamic: true, draws: 2000}
  - {type: gam, basis: gp}
metrics: [mae, rmse, {type: mase, season: 1}, bias, coverage]
