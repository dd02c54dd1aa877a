# The parcel study's comparison on real parcels. The study's own data is private, so this is a
# third party's sample of 8,000 orders published by Olist, a Brazilian marketplace.
# docs/parcel-study.md explains the design and gives the results.
name: parcel_delay
datasets:
  # The study's first evaluation: ten periods from one origin.
  - &country
    name: country_ten_ahead
    source:
      url: https://raw.githubusercontent.com/tirthjoship/product-experimentation/5977bb97f54530f3b37f3b0ba5c88c58ae848a4c/data/sample/olist_orders_dataset.csv
      sha256: 2b921d55aefe0eb03d1ee83a72125a962ab779b82879a4e473a1a21e6da2fa3b
    start: 2017-03-06
    end: 2018-08-26
    exclude: {order_status: canceled}
    tracking: &tracking
      id: order_id
      due: order_estimated_delivery_date
      chain: [ordered, approved, shipped, delivered]
      written_as:
        ordered: order_purchase_timestamp
        approved: order_approved_at
        shipped: order_delivered_carrier_date
        delivered: order_delivered_customer_date
      shipped: shipped
      lookups:
        - key: customer_id
          source:
            url: https://raw.githubusercontent.com/tirthjoship/product-experimentation/5977bb97f54530f3b37f3b0ba5c88c58ae848a4c/data/sample/olist_customers_dataset.csv
            sha256: 935e686e1b70f45af573bc1c9d177edf7ce136df64c8a167b72e3e37a3e42591
  - &states
    <<: *country
    name: states_ten_ahead
    series: [customer_state]
    where: {customer_state: [SP, RJ, MG]}
    tracking: {<<: *tracking, period: weekly}
    season: 1 # 77 weeks are too few to learn a year's shape.
  # Its second: ten rolling origins, one period ahead.
  - {<<: *country, name: country_rolling, backtest: {horizon: 1}}
  - {<<: *states, name: states_rolling, backtest: {horizon: 1}}
backtest: {test: 10, horizon: 10, levels: [90]}
models:
  - naive
  - {type: auto_arima, covariates: []} # The study's ARIMA has no regressors.
  - {name: arima_with_events, type: auto_arima} # Not in the study.
  - {type: bsts, trend: linear, ar: 3, dynamic: true, draws: 2000}
  - {type: gam, basis: gp}
metrics: [mae, rmse, {type: mase, season: 1}, bias, coverage]
