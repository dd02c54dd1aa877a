"""Models that learn the next values from a window of earlier ones."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from fcast.spec.base import OneOrMore
from fcast.spec.models.base import CovariateOptions, Implementation

CalendarPart = Literal["hour", "weekday", "day", "week", "month", "quarter", "season"]
Statistic = Literal["mean", "std", "min", "max"]
Scale = Literal["standard", "level", "change"]
Lag = Annotated[int, Field(ge=1, le=100_000)]
Share = Annotated[float, Field(gt=0, le=1)]

# With fewer, least squares fits the noise, and its recursive forecasts explode.
_WINDOWS_PER_SLOPE = 6


class LearnerOptions(CovariateOptions):
    """The features, scaling and multi-step strategy that every learner shares."""

    windows_per_lag: ClassVar[int] = 0
    """The training windows that each of the default lags must have."""

    lags: Lag | Annotated[list[Lag], Field(min_length=1)] | None = None
    """Lags 1 to N, or a list of lags. Default: a season and one more, as the history allows."""
    most_correlated: PositiveInt | None = None
    """Keep only this many of `lags`: those most correlated with the series in training."""
    rolling: OneOrMore[Annotated[int, Field(ge=2, le=100_000)]] = Field(default_factory=list)
    """Lengths of windows, ending at the origin, to summarise."""
    rolling_statistics: OneOrMore[Statistic] = Field(default=["mean"], min_length=1)
    """The summaries of each `rolling` window."""
    calendar: OneOrMore[CalendarPart] = Field(default_factory=list)
    """Parts of the date forecast. `season` is the position in the season, and needs no dates."""
    holidays: str | None = None
    """The country or region whose public holidays are features, such as BR or US-CA."""
    strategy: Literal["recursive", "direct"] | None = None
    """Feed forecasts back, or learn each step. Default: direct for networks without covariates."""
    scope: Literal["local", "global"] = "local"
    """A model for each series, or one model over them all."""
    scale: Scale | None = None
    """Z-scores, or distance from a window's recent level in units of that level or of change.
    Default: change for a global model, and otherwise standard."""
    static: OneOrMore[str] | None = None
    """Which static attributes a global model uses. Default: all of them."""
    pad: bool = False
    """Also train on windows that reach back before their series began, padded from its start."""
    recent: PositiveInt | None = None
    """Train only on this many of each series' latest windows."""
    max_windows: PositiveInt | None = 250_000
    """Train on a random sample of this many windows where there are more; null for no limit."""

    @property
    def pooled(self) -> bool:
        return self.scope == "global"

    @property
    def scaling(self) -> Scale:
        """Series that grow or shrink leave their mean behind, so z-scores pool unlike windows."""
        return self.scale or ("change" if self.pooled else "standard")

    @field_validator("holidays")
    @classmethod
    def _is_a_known_place(cls, place: str | None) -> str | None:
        if place is None:
            return None
        import holidays

        country, _, region = place.partition("-")
        regions = holidays.list_supported_countries().get(country)
        if regions is None:
            raise ValueError(f"no holidays are known for {country}: use an ISO code, such as BR")
        if region and region not in regions:
            raise ValueError(f"{country} has no region {region}; it has: {', '.join(regions)}")
        return place

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        offered = len(set(self.lags)) if isinstance(self.lags, list) else self.lags
        if offered and self.most_correlated and self.most_correlated > offered:
            raise ValueError(f"`most_correlated` is more than the {offered} `lags` to choose from")
        if self.static and not self.pooled:
            raise ValueError("`static` attributes tell series apart, so they need `scope: global`")
        return self


class ArOptions(LearnerOptions):
    """Least squares on given lags, or on those most correlated with the series."""

    adapter = "fcast.models.learners.autoregression:LeastSquares"
    seconds = 0.001
    windows_per_lag = _WINDOWS_PER_SLOPE

    type: Literal["ar"] = "ar"


class LinearOptions(LearnerOptions):
    """Linear regression with a ridge, lasso or elastic-net penalty."""

    adapter = "fcast.models.learners.scikit:Linear"
    libraries = ("sklearn",)
    windows_per_lag = _WINDOWS_PER_SLOPE

    type: Literal["linear"] = "linear"
    alpha: NonNegativeFloat = 1.0
    """The strength of the penalty; 0 for ordinary least squares."""
    l1_ratio: float = Field(default=0.0, ge=0, le=1)
    """0 is scikit-learn's Ridge; above it, its ElasticNet, which wants a far smaller `alpha`."""


class TreeOptions(LearnerOptions):
    """What a tree and a forest of them share."""

    libraries = ("sklearn",)

    max_depth: PositiveInt | None = None
    """The most splits from root to leaf. Default: no limit."""
    min_samples_split: int = Field(default=2, ge=2)
    """The fewest windows that a node needs to be split."""
    min_samples_leaf: PositiveInt = 1
    """The fewest windows in a leaf."""
    max_features: PositiveInt | Share | Literal["sqrt", "log2"] = 1.0
    """The number or the share of the features that each split considers."""


class DecisionTreeOptions(TreeOptions):
    """One regression tree."""

    adapter = "fcast.models.learners.scikit:DecisionTree"

    type: Literal["decision_tree"] = "decision_tree"


class RandomForestOptions(TreeOptions):
    """The mean of regression trees grown on bootstrap samples."""

    adapter = "fcast.models.learners.scikit:RandomForest"
    seconds = 0.1

    type: Literal["random_forest"] = "random_forest"
    n_estimators: PositiveInt = 100
    """The number of trees."""
    max_samples: Share | None = None
    """The size of each tree's sample, as a share of the windows."""


class SvrOptions(LearnerOptions):
    """Support vector regression."""

    adapter = "fcast.models.learners.scikit:SupportVectors"
    libraries = ("sklearn",)

    type: Literal["svr"] = "svr"
    max_windows: PositiveInt | None = 10_000
    """Train on a random sample of this many windows where there are more; null for no limit."""
    kernel: Literal["rbf", "poly", "linear", "sigmoid"] = "rbf"
    """The kernel."""
    C: PositiveFloat = 1.0
    """The price of errors beyond `epsilon`: larger fits more closely."""
    epsilon: NonNegativeFloat = 0.1
    """Errors up to this size, in scaled units, are free."""
    degree: PositiveInt = 3
    """The degree of the poly kernel."""
    gamma: PositiveFloat | Literal["scale", "auto"] = "scale"
    """The kernel's coefficient."""
    coef0: float = 0.0
    """The constant of the poly and sigmoid kernels. At 0, poly has no terms of lower degree."""


class MlpOptions(LearnerOptions):
    """A multilayer perceptron."""

    seconds = 0.1

    type: Literal["mlp"] = "mlp"
    engine: Literal["sklearn", "native"] = "sklearn"
    """native is ReLU and Adam alone, with more losses and a falling rate; it suits large panels."""
    hidden_layer_sizes: OneOrMore[PositiveInt] = Field(default=[100])
    """The units of each hidden layer."""
    activation: Literal["relu", "tanh", "logistic", "identity"] = "relu"
    """The hidden layers' activation."""
    solver: Literal["adam", "lbfgs", "sgd"] = "adam"
    """The optimiser."""
    loss: Literal["squared_error", "absolute_error", "smape"] = "squared_error"
    """What training minimises. All but squared_error need `engine: native`."""
    alpha: NonNegativeFloat = 0.0001
    """The strength of the L2 penalty."""
    learning_rate_init: PositiveFloat = 0.001
    """The learning rate of adam and sgd."""
    batch_size: PositiveInt = 200
    """Windows in a batch."""
    max_iter: PositiveInt = 200
    """The most epochs, or iterations of lbfgs."""
    max_steps: PositiveInt | None = None
    """The most batches to train on, however large the panel. It needs `engine: native`."""

    def implementation(self) -> Implementation:
        native = self.engine == "native"
        return Implementation(
            adapter=f"fcast.models.learners.{'perceptron' if native else 'scikit'}:Perceptron",
            engine=self.engine,
            libraries=() if native else ("sklearn",),
            own_intervals=False,
            seconds=self.seconds,
        )

    @model_validator(mode="after")
    def _engine_can_serve(self) -> Self:
        if self.engine == "native" and (self.activation, self.solver) != ("relu", "adam"):
            raise ValueError("`engine: native` has only `activation: relu` and `solver: adam`")
        if self.engine == "sklearn" and self.loss != "squared_error":
            raise ValueError(f"`loss: {self.loss}` needs `engine: native`")
        if self.engine == "sklearn" and self.max_steps:
            raise ValueError("`max_steps` needs `engine: native`")
        if self.engine == "sklearn" and not self.hidden_layer_sizes:
            raise ValueError("`hidden_layer_sizes` needs a layer; for none, use `type: linear`")
        return self


class XgboostOptions(LearnerOptions):
    """Gradient-boosted trees from XGBoost."""

    adapter = "fcast.models.learners.boosting:Boosting"
    libraries = ("xgboost",)
    seconds = 0.05
    mebibytes = 250

    type: Literal["xgboost"] = "xgboost"
    n_estimators: PositiveInt = 100
    """The number of trees."""
    max_depth: PositiveInt = 6
    """The most splits from root to leaf."""
    learning_rate: Share = 0.1
    """How much of each tree is kept."""
    subsample: Share = 1.0
    """The share of the windows that each tree sees."""
    colsample_bytree: Share = 1.0
    """The share of the features that each tree sees."""
    min_child_weight: NonNegativeFloat = 1.0
    """The least weight in a leaf: under squared error, its number of windows."""
    gamma: NonNegativeFloat = 0.0
    """The least gain that a split must bring."""
    reg_alpha: NonNegativeFloat = 0.0
    """The L1 penalty on leaves."""
    reg_lambda: NonNegativeFloat = 1.0
    """The L2 penalty on leaves."""
    max_bin: int = Field(default=256, ge=2)
    """The most bins that a feature is cut into."""
    objective: Literal["reg:squarederror", "reg:absoluteerror", "reg:pseudohubererror"] = (
        "reg:squarederror"
    )
    """What training minimises."""


class LstmOptions(LearnerOptions):
    """A stack of Keras LSTM layers that reads the lags in order, under a dense head."""

    adapter = "fcast.models.learners.lstm:Lstm"
    libraries = ("tensorflow", "keras")
    seconds = 1.0
    mebibytes = 800

    type: Literal["lstm"] = "lstm"
    units: OneOrMore[PositiveInt] = Field(default=[32], min_length=1)
    """The units of each LSTM layer."""
    activation: Literal["tanh", "relu"] = "tanh"
    """The LSTM layers' activation."""
    dropout: float = Field(default=0.0, ge=0, lt=1)
    """The share of each LSTM layer's outputs that training drops."""
    dense: OneOrMore[PositiveInt] = Field(default_factory=list)
    """The units of each ReLU layer before the outputs."""
    loss: Literal["mse", "mae", "huber", "mape", "smape"] = "mse"
    """What training minimises. Percentages are of the series' values, never of z-scores."""
    learning_rate: PositiveFloat = 0.001
    """Adam's learning rate."""
    batch_size: PositiveInt = 32
    """Windows in a batch."""
    epochs: PositiveInt = 100
    """The most passes over the windows."""
    patience: PositiveInt | None = None
    """Stop after this many epochs without a better validation loss, and keep the best weights."""
    min_delta: NonNegativeFloat = 0.0
    """The least fall in validation loss that counts as better."""
    validation_split: float = Field(default=0.2, gt=0, lt=1)
    """The share of the windows, the latest, that `patience` holds out."""
