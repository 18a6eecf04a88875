// `make generate` writes this file. Do not edit it.

export interface ScheduleSpec {
  /** How the rate changes over the budget. */
  kind?: "constant" | "cosine" | "linear" | "step" | "multistep" | "exponential" | "warmup_cosine" | "onecycle" | "rex" | "wsd" | "uba" | "custom";
  /** The rate that the decay approaches. */
  eta_min?: number;
  /** The share of the rate left at step T. */
  end_factor?: number;
  /** The rate drops at each multiple of this. */
  step_size?: number;
  /** What each decay multiplies the rate by. */
  gamma?: number;
  /** The steps at which the rate drops. */
  milestones?: number[];
  /** Steps in which the rate rises linearly. */
  warmup?: number;
  /** The share of the rate at step 0. */
  start_factor?: number;
  /** The share of the budget in which the rate rises. */
  pct_start?: number;
  /** The first rate is lr over this. */
  div_factor?: number;
  /** The last rate is the first over this. */
  final_div_factor?: number;
  /** The share of the budget in which the rate rises. */
  warmup_fraction?: number;
  /** The share of the budget in which the rate falls. */
  decay_fraction?: number;
  /** 2 is cosine. Less holds the rate high and drops late; more drops early. */
  phi?: number;
  /** Odd phases fall and even ones rise. */
  phases?: number;
  /** The steps of each phase; empty for equal phases. */
  phase_lengths?: number[];
  /** Empty to use one φ throughout. */
  phase_phi?: number[];
  /** The rate at step t = 0…T−1. Without lr in it, the formula multiplies lr. Other letters become sliders. */
  formula?: string;
  /** The hyperparameters of a typed rule or formula. */
  [name: string]: unknown;
}

export interface RunSpec {
  /** The update rule. */
  optimizer?: "sgd" | "momentum" | "nesterov" | "adagrad" | "rmsprop" | "adam" | "adamw" | "lion" | "nadam" | "radam" | "adopt" | "ademamix" | "schedule-free-sgd" | "schedule-free-adamw" | "prodigy" | "adadelta" | "muon" | "shampoo" | "soap" | "clipped-gd" | "scion" | "clipped-scion" | "sam" | "gd" | "agd" | "cagd" | "rhgd" | "steepest-descent" | "nonlinear-cg" | "bfgs" | "trust-region" | "newton" | "lbfgs" | "hessian-tradeoff" | "nelder-mead" | "cma-es" | "differential-evolution" | "sqp" | "interior-point" | "augmented-lagrangian" | "frank-wolfe" | "custom";
  /** The learning rate; under a schedule, its peak. */
  lr?: number;
  /** Pulls the point towards the origin. */
  weight_decay?: number;
  /** How the rate changes over the budget. */
  schedule?: ScheduleSpec;
  /** Its name in the figures. */
  label?: string;
  /** The share of the velocity that each step keeps. */
  momentum?: number;
  /** Skips the coordinates that would move uphill. */
  cautious?: boolean;
  /** Keeps the divisor above zero. */
  eps?: number;
  /** How long the mean square remembers. */
  alpha?: number;
  /** How long the average gradient remembers. */
  beta1?: number;
  /** How long the mean square remembers. */
  beta2?: number;
  /** Divides by the largest mean square so far. */
  amsgrad?: boolean;
  /** How fast it rises from β₁/2 to β₁. */
  momentum_decay?: number;
  /** How long the slow average remembers. */
  beta3?: number;
  /** Steps in which the rate rises linearly. */
  warmup_steps?: number;
  /** A lower bound on the distance to the solution. */
  d0?: number;
  /** How long both mean squares remember. */
  rho?: number;
  /** Divides the coordinates into layers, row by row, as in 2x3, 2. Without it they are one row. */
  shapes?: string;
  /** The steps from one factorization to the next. */
  precondition_frequency?: number;
  /** The ball whose best point gives the direction. */
  norm?: "euclidean" | "sign";
  /** The size of the norm's ball. */
  radius?: number;
  /** Frank-Wolfe steps, which stay in the ball if they start there and the rate is at most 1. */
  constrained?: boolean;
  /** Divide the gap by the squared distance to the corner (the paper's Variant 1). */
  short_step?: boolean;
  /** Grow the rate by 1.1 after a good step; refuse a bad one and shrink it by 0.6. */
  adaptive?: boolean;
  /** Your estimate of the smallest curvature. 0 selects the rule for weakly convex functions. */
  alpha_hat?: number;
  /** How a step's length is found. */
  line_search?: "backtracking" | "wolfe" | "exact";
  /** How much of the last direction is kept. */
  beta?: "polak-ribiere" | "fletcher-reeves";
  /** A step must flatten the slope to this share. */
  c2?: number;
  /** How the model is minimized within the region. */
  subproblem?: "dogleg" | "steihaug";
  /** Flip negative curvature and halve steps that do not descend. Without it, saddles attract. */
  safeguard?: boolean;
  /** How many past steps estimate the curvature. */
  history?: number;
  /** A run ends once the gradient's norm is this small. */
  epsilon?: number;
  /** How fast the Hessian changes. At 0 it is estimated near the start, which costs 8 Hessians. */
  l2?: number;
  /** The first simplex reaches this far along each axis. */
  size?: number;
  /** The standard deviation of the first generation. */
  sigma?: number;
  /** Samples per generation; below 2 means 4 + ⌊3 ln n⌋. */
  population?: number;
  /** The first generation reaches this far from the start along each axis. */
  spread?: number;
  /** The chance that a coordinate comes from the mutant. */
  crossover?: number;
  /** The weight of the logarithms that keep the point inside. */
  barrier?: number;
  /** The weight of a constraint's squared violation. */
  penalty?: number;
  /** How far it goes towards s. */
  step?: "decaying" | "exact";
  /** Assignments to the point x, from the gradient g, the rate lr and the step t = 0, 1, … Try norm(g), layer_norm(g), orthogonalize(g), grad(y), hvp(v) or “stop if”. */
  rule?: string;
  /** A hyperparameter of the rule. */
  b?: number;
  /** The hyperparameters of a typed rule or formula. */
  [name: string]: unknown;
}

export interface NetworkRunSpec {
  /** The update rule. */
  optimizer?: "sgd" | "momentum" | "nesterov" | "adagrad" | "rmsprop" | "adam" | "adamw" | "lion" | "nadam" | "radam" | "adopt" | "ademamix" | "schedule-free-sgd" | "schedule-free-adamw" | "prodigy" | "adadelta" | "muon" | "shampoo" | "soap" | "clipped-gd" | "scion" | "clipped-scion" | "sam" | "gd" | "agd" | "cagd" | "rhgd" | "steepest-descent" | "nonlinear-cg" | "bfgs" | "trust-region" | "newton" | "lbfgs" | "hessian-tradeoff" | "nelder-mead" | "cma-es" | "differential-evolution" | "custom";
  /** The learning rate; under a schedule, its peak. */
  lr?: number;
  /** How long the average gradient remembers. */
  momentum?: number;
  /** For the last layer and the biases. It follows the schedule too. */
  adam_lr?: number;
  /** How the rate changes over the budget. */
  schedule?: ScheduleSpec;
  /** Its name in the figures. */
  label?: string;
  /** A matrix norm for each layer and RMS for biases, or one norm over all weights. */
  norm?: "layers" | "euclidean" | "sign";
  /** The size of the norm's ball. */
  radius?: number;
  /** The ball whose best point gives the direction. */
  input_norm?: "spectral" | "sign" | "column" | "row";
  /** The ball whose best point gives the direction. */
  hidden_norm?: "spectral" | "sign" | "column" | "row";
  /** The ball whose best point gives the direction. */
  output_norm?: "spectral" | "sign" | "column" | "row";
  /** It takes the place of the radius there. */
  output_radius?: number;
  /** It takes the place of the radius there. */
  bias_radius?: number;
  /** One minus the usual momentum: 1 without noise, 0.1 with. */
  alpha?: number;
  /** Frank-Wolfe steps, which stay in the ball if they start there and the rate is at most 1. */
  constrained?: boolean;
  /** Above this gradient norm, steps have a fixed length. */
  rho?: number;
  /** Divide the gap by the squared distance to the corner (the paper's Variant 1). */
  short_step?: boolean;
  /** Pulls the point towards the origin. */
  weight_decay?: number;
  /** Skips the coordinates that would move uphill. */
  cautious?: boolean;
  /** Keeps the divisor above zero. */
  eps?: number;
  /** How long the average gradient remembers. */
  beta1?: number;
  /** How long the mean square remembers. */
  beta2?: number;
  /** Divides by the largest mean square so far. */
  amsgrad?: boolean;
  /** How fast it rises from β₁/2 to β₁. */
  momentum_decay?: number;
  /** How long the slow average remembers. */
  beta3?: number;
  /** Steps in which the rate rises linearly. */
  warmup_steps?: number;
  /** A lower bound on the distance to the solution. */
  d0?: number;
  /** Divides the coordinates into layers, row by row, as in 2x3, 2. Without it they are one row. */
  shapes?: string;
  /** The steps from one factorization to the next. */
  precondition_frequency?: number;
  /** Grow the rate by 1.1 after a good step; refuse a bad one and shrink it by 0.6. */
  adaptive?: boolean;
  /** Your estimate of the smallest curvature. 0 selects the rule for weakly convex functions. */
  alpha_hat?: number;
  /** How a step's length is found. */
  line_search?: "backtracking" | "wolfe" | "exact";
  /** How much of the last direction is kept. */
  beta?: "polak-ribiere" | "fletcher-reeves";
  /** A step must flatten the slope to this share. */
  c2?: number;
  /** How the model is minimized within the region. */
  subproblem?: "dogleg" | "steihaug";
  /** Flip negative curvature and halve steps that do not descend. Without it, saddles attract. */
  safeguard?: boolean;
  /** How many past steps estimate the curvature. */
  history?: number;
  /** A run ends once the gradient's norm is this small. */
  epsilon?: number;
  /** How fast the Hessian changes. At 0 it is estimated near the start, which costs 8 Hessians. */
  l2?: number;
  /** The first simplex reaches this far along each axis. */
  size?: number;
  /** The standard deviation of the first generation. */
  sigma?: number;
  /** Samples per generation; below 2 means 4 + ⌊3 ln n⌋. */
  population?: number;
  /** The first generation reaches this far from the start along each axis. */
  spread?: number;
  /** The chance that a coordinate comes from the mutant. */
  crossover?: number;
  /** The weight of the logarithms that keep the point inside. */
  barrier?: number;
  /** The weight of a constraint's squared violation. */
  penalty?: number;
  /** How far it goes towards s. */
  step?: "decaying" | "exact";
  /** Assignments to the point x, from the gradient g, the rate lr and the step t = 0, 1, … Try norm(g), layer_norm(g), orthogonalize(g), grad(y), hvp(v) or “stop if”. */
  rule?: string;
  /** A hyperparameter of the rule. */
  b?: number;
  /** The hyperparameters of a typed rule or formula. */
  [name: string]: unknown;
}

export interface LandscapeSpec {
  lab?: "landscape";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** The loss, in x, y, z or x1, x2, …. Other letters become sliders. */
  formula?: string;
  /** To maximize, the loss is minus the formula. */
  goal?: "min" | "max";
  /** One to a line, with <=, >= or =. */
  constraints?: string[] | string;
  /** The formula's other letters. */
  constants?: Record<string, number>;
  /** Where every run begins. */
  start?: number[];
  /** The budget of every run. */
  steps?: number;
  /** The standard deviation added to each coordinate of each gradient. */
  noise?: number;
  /** The interval shown of each coordinate. */
  bounds?: number[][];
  /** The runs that race. */
  runs?: RunSpec[];
  /** Give every optimizer the same sweep over its rate, and use the best. */
  tune?: boolean;
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
  /** Each further seed moves every coordinate of the start by up to this. */
  scatter?: number;
  /** The two variables that the map shows, counted from 1. */
  plane?: number[];
  /** The point that fixes the other variables. */
  through?: "start" | "minimum";
  /** What the convergence curves show. */
  measure?: "gap" | "loss" | "gradient" | "sharpness" | "distance";
  /** What counts as time. */
  against?: "steps" | "evaluations";
  /** A logarithmic time axis. */
  log_x?: boolean;
  /** A logarithmic axis for the measure. */
  log_y?: boolean;
  /** The run whose update is shown, from 0. */
  focus?: number;
  /** The step whose update is taken apart; −1 for none. */
  pause?: number;
}

export interface SweepSpec {
  lab: "sweep";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** The loss, in x, y, z or x1, x2, …. Other letters become sliders. */
  formula?: string;
  /** To maximize, the loss is minus the formula. */
  goal?: "min" | "max";
  /** One to a line, with <=, >= or =. */
  constraints?: string[] | string;
  /** The formula's other letters. */
  constants?: Record<string, number>;
  /** Where every run begins. */
  start?: number[];
  /** The budget of every run. */
  steps?: number;
  /** The standard deviation added to each coordinate of each gradient. */
  noise?: number;
  /** The interval shown of each coordinate. */
  bounds?: number[][];
  /** The run that every pixel makes. */
  run?: RunSpec;
  /** The cells along each axis, unless the axis says otherwise. */
  resolution?: number;
  /** What changes from pixel to pixel. */
  x?: {
    /** A coordinate of the start, or any number of the run, its schedule or the formula. */
    param?: string;
    /** The number of runs along this axis. */
    n?: number;
    /** The first and the last value. */
    range?: number[];
    /** Space the values by ratio. */
    log?: boolean;
  };
  /** What changes from pixel to pixel. */
  y?: {
    /** A coordinate of the start, or any number of the run, its schedule or the formula. */
    param?: string;
    /** The number of runs along this axis. */
    n?: number;
    /** The first and the last value. */
    range?: number[];
    /** Space the values by ratio. */
    log?: boolean;
  };
  /** A run has converged once its gradient norm stays at most this. */
  tolerance?: number;
  /** Single keeps 7 digits and is about twice as fast. Double keeps 16, and needs the CPU. Automatic is single for a large map that 7 digits can resolve, unless the backend is cpu. */
  precision?: "auto" | "single" | "double";
  /** What a pixel shows. */
  colour?: "auto" | "basin" | "loss" | "steps";
  /** The arrays in the result; loss is always there. */
  outputs?: ("loss" | "end" | "steps" | "stop" | "basin")[];
  /** Without them a sweep computes only its outputs, and looks for minima only if basin is among them. */
  pictures?: boolean;
}

export interface CompareSpec {
  lab: "compare";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** The gradients that each run may take, unless its problem has `steps` of its own. */
  budget?: number;
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
  /** The runs that race. */
  runs?: (NetworkRunSpec & { tune?: string[] })[];
  /** Names of landscapes or data sets, or specs of a race or of training. */
  problems?: (string | object)[];
  /** CSV text with a header, which is moved into `problems`. */
  data?: string | (string | number | null)[][];
  /** The column of `data` to predict. */
  target?: string;
  /** The final loss that a network is tuned and judged by. */
  score?: "training" | "test";
  /** The run that the verdicts are about, from 0. */
  focus?: number;
  /** The problem whose tuning is shown, from 0. */
  problem?: number;
}

export interface FitSpec {
  lab: "fit";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** A sample's name, or a table as CSV text with a header. */
  data?: string | unknown[][];
  /** The columns are dose, rate. Any other name is a parameter. */
  model?: string;
  /** A formula of columns that multiplies each squared residual, such as 1/sd^2. */
  weights?: string;
  /** The errors then come from the weights, not from the residuals. */
  absolute_weights?: boolean;
  /** First values of the parameters. For those that have none, many are tried. */
  start?: Record<string, number>;
  /** One to a line, with <=, >= or =. */
  constraints?: string[] | string;
  /** The robust ones give outliers less weight. */
  loss?: "squares" | "huber" | "soft-l1" | "cauchy";
  /** The residual at which a robust loss turns. With 0 it is estimated. */
  scale?: number;
  /** What finds the fit. */
  method?: "levenberg-marquardt" | "gauss-newton";
  /** The rows that a gradient takes, drawn with replacement. 0 takes all. */
  batch?: number;
  /** The work of each optimizer, in passes over the rows. */
  epochs?: number;
  /** The runs that race. */
  runs?: (RunSpec | { optimizer: "svrg"; lr?: number; snapshot_every?: number; schedule?: ScheduleSpec; label?: string })[];
  /** Try the same rates for every optimizer, and use the best. */
  tune?: boolean;
  /** A parameter that the landscape varies. */
  across?: string;
  /** A parameter that the landscape varies. */
  up?: string;
  /** The intervals that the landscape shows. Without them, it holds the start and the fit. */
  view?: number[][];
  /** Without them, the report has only the result. */
  pictures?: boolean;
}

export interface TrainingSpec {
  lab: "training";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** A sample's name, or a table as CSV text with a header. */
  data?: string | (string | number | null)[][];
  /** The width of each hidden layer; none for a linear model. */
  hidden?: number[];
  /** What follows each hidden layer. */
  activation?: "relu" | "scaled-relu" | "tanh" | "square";
  /** Whether each layer adds a constant. */
  biases?: boolean;
  /** Uniform within ±1/√fan-in, orthogonal with a small last layer, or normal with a variance of 1/fan-in or Xavier's 2/(fan-in + fan-out). */
  initial?: "uniform" | "orthogonal" | "normal" | "xavier";
  /** The rows of each step, drawn with replacement; 0 for all of them. */
  batch?: number;
  /** The budget of every run. */
  steps?: number;
  /** With biases: whether the last layer has one too. */
  output_bias?: boolean;
  /** The usual one is the cross-entropy for classes, and half the squared error for a quantity. */
  loss?: "auto" | "mse";
  /** How a layer depends on its n inputs. μP divides the outputs, and the rate between hidden layers, by n/32. Mean field takes first weights √n times as large, and multiplies a hidden layer by √(2/n) and the last by 1/n. */
  parametrization?: "standard" | "mup" | "mean-field";
  /** Multiplies all the first weights. */
  initial_scale?: number;
  /** Multiplies each layer's first weights, the output's last. */
  layer_scales?: number[];
  /** Multiplies each layer's steps, the output's last, like the rates of PyTorch's parameter groups. */
  layer_rates?: number[];
  /** The share of the rows that train. The others are the test. */
  train_share?: number;
  /** Of the forward and backward passes. The weights and the optimizer always have double precision. */
  precision?: "single" | "double";
  /** The runs that race. */
  runs?: NetworkRunSpec[];
  /** Give every optimizer the same search over its rate, on other seeds, and use the best. */
  tune?: boolean;
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
  /** The run whose landscape is drawn, from 0. */
  focus?: number;
  /** Sharpness is the Hessian's largest eigenvalue. It comes with the spectrum at the end of the run in focus, and the landscape along its two sharpest directions. */
  measure?: "loss" | "sharpness";
  /** Trains the run in focus again from the next seed, and shows the loss on the straight path between the two, before and after their hidden units are matched. */
  twin?: boolean;
  /** The losses across each landscape; 0 for no landscapes. */
  resolution?: number;
  /** How far the random slice goes, in lengths of each neuron's weights. */
  reach?: number;
  /** With a table of your own, the keys whose values were guessed. A warning names each guess. */
  guessed?: ("target" | "task" | "groups")[];
  /** With a table of your own, the column to predict. */
  target?: string;
  /** The columns to predict it from. Text becomes one feature for each value. */
  inputs?: string[];
  /** Whether the target holds classes or a quantity. */
  task?: "classes" | "quantity";
}

export interface TrainingMapSpec {
  lab: "training-map";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** A sample's name, or a table as CSV text with a header. */
  data?: string | (string | number | null)[][];
  /** The width of each hidden layer; none for a linear model. */
  hidden?: number[];
  /** What follows each hidden layer. */
  activation?: "relu" | "scaled-relu" | "tanh" | "square";
  /** Whether each layer adds a constant. */
  biases?: boolean;
  /** Uniform within ±1/√fan-in, orthogonal with a small last layer, or normal with a variance of 1/fan-in or Xavier's 2/(fan-in + fan-out). */
  initial?: "uniform" | "orthogonal" | "normal" | "xavier";
  /** The rows of each step, drawn with replacement; 0 for all of them. */
  batch?: number;
  /** The budget of every run. */
  steps?: number;
  /** With biases: whether the last layer has one too. */
  output_bias?: boolean;
  /** The usual one is the cross-entropy for classes, and half the squared error for a quantity. */
  loss?: "auto" | "mse";
  /** How a layer depends on its n inputs. μP divides the outputs, and the rate between hidden layers, by n/32. Mean field takes first weights √n times as large, and multiplies a hidden layer by √(2/n) and the last by 1/n. */
  parametrization?: "standard" | "mup" | "mean-field";
  /** Multiplies all the first weights. */
  initial_scale?: number;
  /** Multiplies each layer's first weights, the output's last. */
  layer_scales?: number[];
  /** Multiplies each layer's steps, the output's last, like the rates of PyTorch's parameter groups. */
  layer_rates?: number[];
  /** The share of the rows that train. The others are the test. */
  train_share?: number;
  /** The run that every pixel makes. */
  run?: NetworkRunSpec;
  /** The cells along each axis, unless the axis says otherwise. */
  resolution?: number;
  /** What changes from pixel to pixel. */
  x?: {
    /** Any number of the run or its schedule, initial_scale, batch, seed, width, or one layer's number: layer_rates.0, layer_scales.0 or hidden.0. */
    param?: string;
    /** The number of runs along this axis. */
    n?: number;
    /** The first and the last value. */
    range?: number[];
    /** Space the values by ratio. */
    log?: boolean;
  };
  /** What changes from pixel to pixel. */
  y?: {
    /** Any number of the run or its schedule, initial_scale, batch, seed, width, or one layer's number: layer_rates.0, layer_scales.0 or hidden.0. */
    param?: string;
    /** The number of runs along this axis. */
    n?: number;
    /** The first and the last value. */
    range?: number[];
    /** Space the values by ratio. */
    log?: boolean;
  };
  /** Of the forward and backward passes. Double needs the CPU, and takes twice as long. Automatic is single, unless neighbouring pixels are too close for it. */
  precision?: "auto" | "single" | "double";
  /** What a pixel shows. */
  colour?: "loss" | "test" | "steps" | "trainability";
  /** A run has converged once its loss is at most this. A minibatch's is averaged over about ten steps. */
  target_loss?: number;
  /** A map that is reckoned to take more seconds than this gets fewer pixels; 0 for no limit. The reckoning goes by its size and the kind of adapter, and takes a CPU to have two cores. */
  time_limit?: number;
  /** With a table of your own, the keys whose values were guessed. A warning names each guess. */
  guessed?: ("target" | "task" | "groups")[];
  /** With a table of your own, the column to predict. */
  target?: string;
  /** The columns to predict it from. Text becomes one feature for each value. */
  inputs?: string[];
  /** Whether the target holds classes or a quantity. */
  task?: "classes" | "quantity";
}

export interface EquivarianceSpec {
  lab: "equivariance";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** The symmetry of the n inputs. S: all permutations. D: rotations and reflections. C: rotations. */
  group?: "S2" | "S3" | "S4" | "S5" | "S6" | "S7" | "S8" | "D3" | "D4" | "D5" | "D6" | "D7" | "D8" | "D9" | "D10" | "D11" | "D12" | "C2" | "C3" | "C4" | "C5" | "C6" | "C7" | "C8" | "C9" | "C10" | "C11" | "C12";
  /** The blocks of hidden neurons, each of which the group permutes in its own way. */
  hidden?: ("natural" | "trivial" | "edges" | "alternating" | "regular")[];
  /** The network to be learned: a name, or the rows of an equivariant matrix. */
  teacher?: string | number[][];
  /** a, the first neuron's weight from the first input, and b, all its others. */
  start?: number[];
  /** The noise added to each parameter of the start, if there are more than two. */
  jitter?: number;
  /** The step size of gradient descent, times the number of hidden neurons. */
  lr?: number;
  /** The most steps with tied weights. */
  steps?: number;
  /** The most steps after the weights are untied. */
  relaxed_steps?: number;
  /** The noise added to every weight on relaxing. Without it, nothing breaks the symmetry. */
  noise?: number;
  /** Unties the weights where descent ended, and shows how it goes on. The result always has both runs. */
  relax?: boolean;
  /** The number of starts across the map of basins. A large network gets fewer. */
  resolution?: number;
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
}

export interface UbaSpec {
  lab: "uba";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** The curvature lies between 1 and κ. */
  kappa?: number;
  /** The budget: how many steps gradient descent takes. */
  n?: number;
  /** At 2, UBA is the cosine schedule. Below 2 the rate drops later, and above 2 earlier. */
  phi?: number;
  /** Where UBA's curve starts. It also caps the rates of the numerical search. */
  eta_max?: number;
  /** Where UBA's curve ends. */
  eta_min?: number;
  /** A rate for each step of the game, in place of the curve's; empty for none. */
  rates?: number[];
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
  /** A sample's name, or a table as CSV text with a header. */
  data?: string | (string | number | null)[][];
  /** The width of each hidden layer; none for a linear model. */
  hidden?: number[];
  /** What follows each hidden layer. */
  activation?: "relu" | "scaled-relu" | "tanh" | "square";
  /** Whether each layer adds a constant. */
  biases?: boolean;
  /** Uniform within ±1/√fan-in, orthogonal with a small last layer, or normal with a variance of 1/fan-in or Xavier's 2/(fan-in + fan-out). */
  initial?: "uniform" | "orthogonal" | "normal" | "xavier";
  /** The rows of each step, drawn with replacement; 0 for all of them. */
  batch?: number;
  /** The budget of every run. */
  steps?: number;
  /** What each schedule's peak rate is tuned for, and what the schedules are compared by. */
  metric?: "loss" | "accuracy";
  /** On a network, SGD has a momentum of 0.9 and a weight decay of 0.0005. */
  optimizer?: "adamw" | "sgd";
  /** UBA splits the budget into so many parts, in which its rate falls and rises in turn. */
  phases?: number;
  /** The share of the budget in which the rates of UBA and of cosine first rise. */
  warmup?: number;
  /** The first of nine peak rates to try. Each is √2 times the last, or twice on a landscape. */
  lowest_lr?: number;
  /** Each gets the same seeds and budget. */
  baselines?: ("cosine" | "linear" | "rex" | "onecycle" | "wsd" | "step" | "constant")[];
  /** More values of φ to run, for the figure of the final loss against φ. */
  shapes?: number[];
  /** Gives the other keys their defaults. */
  landscape?: string;
  /** The loss, in x, y, z or x1, x2, …. Other letters become sliders. */
  formula?: string;
  /** To maximize, the loss is minus the formula. */
  goal?: "min" | "max" | ("min" | "max")[];
  /** The formula's other letters. */
  constants?: Record<string, number>;
  /** Where every run begins. */
  start?: number[];
  /** The standard deviation added to each coordinate of each gradient. */
  noise?: number;
  /** The interval shown of each coordinate. */
  bounds?: number[][];
  /** With a table of your own, the keys whose values were guessed. A warning names each guess. */
  guessed?: ("target" | "task" | "groups")[];
  /** With a table of your own, the column to predict. */
  target?: string;
  /** The columns to predict it from. Text becomes one feature for each value. */
  inputs?: string[];
  /** Whether the target holds classes or a quantity. */
  task?: "classes" | "quantity";
}

export interface ClippedScionSpec {
  lab: "clipped-scion";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** Gives the other keys their defaults. */
  landscape?: string;
  /** The loss, in x, y, z or x1, x2, …. Other letters become sliders. */
  formula?: string;
  /** To maximize, the loss is minus the formula. */
  goal?: "min" | "max" | ("min" | "max")[];
  /** The formula's other letters. */
  constants?: Record<string, number>;
  /** Where every run begins. */
  start?: number[];
  /** The budget of every run. */
  steps?: number;
  /** The standard deviation added to each coordinate of each gradient. */
  noise?: number;
  /** The interval shown of each coordinate. */
  bounds?: number[][];
  /** Each step goes to the edge of this norm's ball. */
  norm?: "euclidean" | "sign";
  /** An unclipped step is γS long, and a clipped one γρ. */
  gamma?: number;
  /** While the gradient's size S is above it, steps have a fixed length. */
  rho?: number;
  /** Frank-Wolfe steps, which stay in the ball if they start there and the rate is at most 1. */
  constrained?: boolean;
  /** The size of the norm's ball. */
  radius?: number;
  /** One minus the usual momentum: 1 without noise, 0.1 with. */
  alpha?: number;
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
  /** A sample's name, or a table as CSV text with a header. */
  data?: string | (string | number | null)[][];
  /** The width of each hidden layer; none for a linear model. */
  hidden?: number[];
  /** What follows each hidden layer. */
  activation?: "relu" | "scaled-relu" | "tanh" | "square";
  /** Whether each layer adds a constant. */
  biases?: boolean;
  /** Uniform within ±1/√fan-in, orthogonal with a small last layer, or normal with a variance of 1/fan-in or Xavier's 2/(fan-in + fan-out). */
  initial?: "uniform" | "orthogonal" | "normal" | "xavier";
  /** The rows of each step, drawn with replacement; 0 for all of them. */
  batch?: number;
  /** The ball whose best point gives the direction. */
  input_norm?: "spectral" | "sign" | "column" | "row";
  /** The ball whose best point gives the direction. */
  hidden_norm?: "spectral" | "sign" | "column" | "row";
  /** The ball whose best point gives the direction. */
  output_norm?: "spectral" | "sign" | "column" | "row";
  /** Whether every method's rate falls to 0 over the budget. */
  decay?: boolean;
  /** Divides S by the squared distance to the Frank-Wolfe vertex. Off is the paper's Variant 2. */
  short_step?: boolean;
  /** The length of a clipped step, in the single run that shows S. */
  lr?: number;
  /** Each gets the same seeds and budget. */
  baselines?: ("muon" | "adamw" | "clipped-gd")[];
  /** The number of rates in the map of rates and thresholds; 0 for no map. */
  resolution?: number;
  /** The loss is its sum over four coordinates. The curvature of each grows without bound. */
  function?: "cosh" | "quartic" | "double-well";
  /** The step size γ, as a multiple of the largest that the theorem allows. */
  step_scale?: number;
  /** The steps of the longest run. The next has a quarter. */
  budget?: number;
  /** With a table of your own, the keys whose values were guessed. A warning names each guess. */
  guessed?: ("target" | "task" | "groups")[];
  /** With a table of your own, the column to predict. */
  target?: string;
  /** The columns to predict it from. Text becomes one feature for each value. */
  inputs?: string[];
  /** Whether the target holds classes or a quantity. */
  task?: "classes" | "quantity";
}

export interface RhgdSpec {
  lab: "rhgd";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** Gives the other keys their defaults. */
  landscape?: string;
  /** The loss, in x, y, z or x1, x2, …. Other letters become sliders. */
  formula?: string;
  /** To maximize, the loss is minus the formula. */
  goal?: "min" | "max" | ("min" | "max")[];
  /** The formula's other letters. */
  constants?: Record<string, number>;
  /** Where every run begins. */
  start?: number[];
  /** The budget of every run. */
  steps?: number;
  /** The interval shown of each coordinate. */
  bounds?: number[][];
  /** How long HF-opt's ball rolls between stops. Its theorem asks for 1/√L, where L is the largest curvature. */
  duration?: number;
  /** The estimate of the least curvature. Less means rarer random stops; at 0 they grow rarer with time. */
  alpha_hat?: number;
  /** The square of the time step, times the largest curvature. Above 1, RHGD is unstable. */
  h2l?: number;
  /** The ball whose stops and energy are shown. */
  focus?: "hf-opt" | "rhf" | "rhgd";
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
  /** The least curvature and α̂ are 0, which selects the rules for weak convexity. */
  flat?: boolean;
  /** The largest curvature, 500, over the least. */
  kappa?: number;
  /** The number of variables. Their curvatures are evenly spaced. */
  dimension?: number;
  /** The estimate of the least curvature, over the true one. */
  misjudgement?: number;
  /** The gap to the minimum that a run must stay below. On the quadratic, it is a share of the initial gap. */
  tolerance?: number;
  /** What the horizontal axis counts. RHGD takes two gradients in an iteration. */
  against?: "iterations" | "gradients";
  /** A sample's name, or a table as CSV text with a header. */
  data?: string | (string | number | null)[][];
  /** With a table of your own, the keys whose values were guessed. A warning names each guess. */
  guessed?: ("target" | "task" | "groups")[];
  /** With a table of your own, the column to predict. */
  target?: string;
  /** The columns to predict it from. Text becomes one feature for each value. */
  inputs?: string[];
  /** The weight of |x|²/2, which is also the least curvature. */
  penalty?: number;
}

export interface HessianTradeoffSpec {
  lab: "hessian-tradeoff";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** Gives the other keys their defaults. */
  landscape?: string;
  /** The loss, in x, y, z or x1, x2, …. Other letters become sliders. */
  formula?: string;
  /** To maximize, the loss is minus the formula. */
  goal?: "min" | "max" | ("min" | "max")[];
  /** The formula's other letters. */
  constants?: Record<string, number>;
  /** Where every run begins. */
  start?: number[];
  /** The interval shown of each coordinate. */
  bounds?: number[][];
  /** How far a Hessian is trusted. Less means more Hessians and fewer gradients. */
  radius?: number;
  /** What a Hessian costs, in gradients. The default is the dimension, as with finite differences. */
  price?: number;
  /** A run ends once the gradient's norm is this small. */
  epsilon?: number;
  /** A bound on the Hessian's norm. For your own formula it is estimated over the view. */
  l1?: number;
  /** A bound on how fast the Hessian changes. For your own formula it is estimated over the view. */
  l2?: number;
  /** The paper's constants serve its proof, and are far slower. */
  variant?: "playground" | "paper";
  /** With the practical constants, a larger b lets momentum run for longer. */
  patience?: number;
  /** The values of R in the chart of gradients against Hessians. */
  radii?: number[];
  /** The most gradients of a run. */
  budget?: number;
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
  /** A sample's name, or a table as CSV text with a header. */
  data?: string | (string | number | null)[][];
  /** With a table of your own, the keys whose values were guessed. A warning names each guess. */
  guessed?: ("target" | "task" | "groups")[];
  /** With a table of your own, the column to predict. */
  target?: string;
  /** The columns to predict it from. Text becomes one feature for each value. */
  inputs?: string[];
}

export interface BayesSpec {
  lab: "bayes";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** A table of experiments as CSV text, with a header. With it, the lab suggests the next ones. */
  data?: string | (string | number | null)[][];
  /** The function to optimize, in x, y, z or x1, x2, …. The methods see only its values. */
  formula?: string;
  /** The formula's other letters. */
  constants?: Record<string, number>;
  /** The interval searched, for each variable. */
  bounds?: number[][];
  /** Whether lower or higher is better. */
  goal?: "min" | "max" | ("min" | "max")[];
  /** The error of each evaluation. Heavy tails are Student's t with 1.2 degrees of freedom. Non-stationary also multiplies the formula by a growing wave along the first variable. */
  noise?: "none" | "gaussian" | "heavy" | "crash" | "nonstationary";
  /** The noise's scale, in the formula's units. */
  noise_size?: number;
  /** How much worse a crash or a clicked outlier is. */
  crash_size?: number;
  /** The chance that an evaluation crashes. */
  crash_rate?: number;
  /** What chooses the next points. */
  method?: "logei" | "ucb" | "ts" | "infinity-gp" | "infinity-gp-weighted" | "random" | "mobo-osd" | "no-front-estimation" | "ehvi" | "parego" | "nsga-ii" | "sobol";
  /** Each gets the same seeds and budget. */
  baselines?: ("ucb" | "ts" | "infinity-gp" | "infinity-gp-weighted" | "random" | "logei")[];
  /** The budget, including the initial points. */
  evaluations?: number;
  /** Random points that every method begins with. */
  initial?: number;
  /** How smooth the model expects the function to be. */
  kernel?: "matern" | "rbf";
  /** Whether a single GP uses its most probable length scales, or samples them as the ∞-GP does. */
  hyperparameters?: "fitted" | "sampled";
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
  /** Points added after the run: {"x": […]} is evaluated, "y" gives its value, and "crash": true makes it an outlier. */
  observations?: { x: number[]; y?: number; crash?: boolean }[];
  /** What a click on the first figure does. */
  click?: "observation" | "outlier";
  /** The point that slices pass through. By default, the recommended point. */
  probe?: number[];
  /** The columns that an experiment measures. */
  outcomes?: string[];
  /** The columns that an experiment sets. */
  inputs?: string[];
  /** The other columns. None of them is guessed to be an input. */
  ignored?: string[];
  /** The conditions to choose from, as CSV text with a header. Inputs that it lacks stay free. */
  candidates?: string;
  /** For some inputs, the numbers or names that each can have. With one, an input is held. */
  levels?: Record<string, (number | string)[]>;
  /** For some inputs, the step between their values. */
  steps?: Record<string, number>;
  /** The inputs that act through their order of magnitude. */
  log?: string[];
  /** The inputs that take only whole numbers. */
  whole?: string[];
  /** One to a line, such as a + b <= 10, or: if solvent = THF then heat <= 66. */
  constraints?: string[] | string;
  /** How many experiments to suggest. */
  batch?: number;
  /** Whether repeating an experiment can give another result. */
  noisy?: boolean;
  /** Hides the outcomes of a finished table, and shows how soon the planner finds its best rows. */
  replay?: boolean;
  /** Conditions to predict: a list with the inputs of each, or CSV text. The default is the best result's. */
  predict?: string | ((number | string)[] | Record<string, number | string>)[];
  /** An input that the map shows, where there are more than two. */
  across?: string;
  /** An input that the map shows, where there are more than two. */
  up?: string;
  /** The outcome whose model is shown. */
  show?: string;
  /** The worst acceptable value of each objective, from which hypervolume is measured. */
  reference?: number[];
}

export interface InfinityGpSpec {
  lab: "infinity-gp";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** A table of experiments as CSV text, with a header. With it, the lab suggests the next ones. */
  data?: string | (string | number | null)[][];
  /** The function to optimize, in x, y, z or x1, x2, …. The methods see only its values. */
  formula?: string;
  /** The formula's other letters. */
  constants?: Record<string, number>;
  /** The interval searched, for each variable. */
  bounds?: number[][];
  /** Whether lower or higher is better. */
  goal?: "min" | "max" | ("min" | "max")[];
  /** The error of each evaluation. Heavy tails are Student's t with 1.2 degrees of freedom. Non-stationary also multiplies the formula by a growing wave along the first variable. */
  noise?: "none" | "gaussian" | "heavy" | "crash" | "nonstationary";
  /** The noise's scale, in the formula's units. */
  noise_size?: number;
  /** How much worse a crash or a clicked outlier is. */
  crash_size?: number;
  /** The chance that an evaluation crashes. */
  crash_rate?: number;
  /** What chooses the next points. */
  method?: "logei" | "ucb" | "ts" | "infinity-gp" | "infinity-gp-weighted" | "random" | "mobo-osd" | "no-front-estimation" | "ehvi" | "parego" | "nsga-ii" | "sobol";
  /** Each gets the same seeds and budget. */
  baselines?: ("logei" | "ucb" | "ts" | "infinity-gp-weighted" | "random" | "infinity-gp")[];
  /** The budget, including the initial points. */
  evaluations?: number;
  /** Random points that every method begins with. */
  initial?: number;
  /** How smooth the model expects the function to be. */
  kernel?: "matern" | "rbf";
  /** Whether a single GP uses its most probable length scales, or samples them as the ∞-GP does. */
  hyperparameters?: "fitted" | "sampled";
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
  /** Points added after the run: {"x": […]} is evaluated, "y" gives its value, and "crash": true makes it an outlier. */
  observations?: { x: number[]; y?: number; crash?: boolean }[];
  /** What a click on the first figure does. */
  click?: "observation" | "outlier";
  /** The point that slices pass through. By default, the recommended point. */
  probe?: number[];
  /** The columns that an experiment measures. */
  outcomes?: string[];
  /** The columns that an experiment sets. */
  inputs?: string[];
  /** The other columns. None of them is guessed to be an input. */
  ignored?: string[];
  /** The conditions to choose from, as CSV text with a header. Inputs that it lacks stay free. */
  candidates?: string;
  /** For some inputs, the numbers or names that each can have. With one, an input is held. */
  levels?: Record<string, (number | string)[]>;
  /** For some inputs, the step between their values. */
  steps?: Record<string, number>;
  /** The inputs that act through their order of magnitude. */
  log?: string[];
  /** The inputs that take only whole numbers. */
  whole?: string[];
  /** One to a line, such as a + b <= 10, or: if solvent = THF then heat <= 66. */
  constraints?: string[] | string;
  /** How many experiments to suggest. */
  batch?: number;
  /** Whether repeating an experiment can give another result. */
  noisy?: boolean;
  /** Hides the outcomes of a finished table, and shows how soon the planner finds its best rows. */
  replay?: boolean;
  /** Conditions to predict: a list with the inputs of each, or CSV text. The default is the best result's. */
  predict?: string | ((number | string)[] | Record<string, number | string>)[];
  /** An input that the map shows, where there are more than two. */
  across?: string;
  /** An input that the map shows, where there are more than two. */
  up?: string;
  /** The outcome whose model is shown. */
  show?: string;
  /** The worst acceptable value of each objective, from which hypervolume is measured. */
  reference?: number[];
}

export interface MoboOsdSpec {
  lab: "mobo-osd";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** A table of experiments as CSV text, with a header. With it, the lab suggests the next ones. */
  data?: string | (string | number | null)[][];
  /** Two to six formulas in x1, x2, …, each on a line of its own. */
  objectives?: string[];
  /** The formula's other letters. */
  constants?: Record<string, number>;
  /** The interval searched, for each variable. */
  bounds?: number[][];
  /** "min" or "max", or a list with one of them for each outcome. */
  goal?: "min" | "max" | ("min" | "max")[];
  /** The objectives' names in the figures. */
  labels?: string[];
  /** The worst acceptable value of each objective, from which hypervolume is measured. */
  reference?: number[];
  /** What chooses the next points. */
  method?: "mobo-osd" | "no-front-estimation" | "ehvi" | "parego" | "nsga-ii" | "sobol" | "infinity-gp";
  /** Whether MOBO-OSD adds candidates around each search line's solution, along the predicted front. */
  front_estimation?: boolean;
  /** Each gets the same seeds and budget. */
  baselines?: ("no-front-estimation" | "ehvi" | "parego" | "nsga-ii" | "sobol" | "mobo-osd")[];
  /** The budget, including the initial points. */
  evaluations?: number;
  /** The number of points evaluated in each round. */
  batch?: number;
  /** The number of MOBO-OSD's search directions. */
  directions?: number;
  /** Quasi-random points that every method begins with. */
  initial?: number;
  /** How smooth the model expects the function to be. */
  kernel?: "matern" | "rbf";
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
  /** Hides the points that are worse than the reference point, which add no hypervolume. */
  zoom?: boolean;
  /** The columns that an experiment measures. */
  outcomes?: string[];
  /** The columns that an experiment sets. */
  inputs?: string[];
  /** The other columns. None of them is guessed to be an input. */
  ignored?: string[];
  /** The conditions to choose from, as CSV text with a header. Inputs that it lacks stay free. */
  candidates?: string;
  /** For some inputs, the numbers or names that each can have. With one, an input is held. */
  levels?: Record<string, (number | string)[]>;
  /** For some inputs, the step between their values. */
  steps?: Record<string, number>;
  /** The inputs that act through their order of magnitude. */
  log?: string[];
  /** The inputs that take only whole numbers. */
  whole?: string[];
  /** One to a line, such as a + b <= 10, or: if solvent = THF then heat <= 66. */
  constraints?: string[] | string;
  /** Whether repeating an experiment can give another result. */
  noisy?: boolean;
  /** Hides the outcomes of a finished table, and shows how soon the planner finds its best rows. */
  replay?: boolean;
  /** Conditions to predict: a list with the inputs of each, or CSV text. The default is the best result's. */
  predict?: string | ((number | string)[] | Record<string, number | string>)[];
  /** An input that the map shows, where there are more than two. */
  across?: string;
  /** An input that the map shows, where there are more than two. */
  up?: string;
  /** The outcome whose model is shown. */
  show?: string;
}

export interface CoveringSpec {
  lab: "covering";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** A preset's name, a list of corners, GeoJSON, or the text of an SVG, KML or WKT file or of a table. */
  shape?: string | object;
  /** What the coordinates are: planar, lonlat, or a system such as EPSG:3857. With auto, the file says. On the Earth, lengths are in metres. */
  crs?: string;
  /** Converts a radius that is typed with a unit. It is 0.1 for a plan in millimetres at 1:100. */
  metres_per_unit?: number;
  /** Above 0, the shape is the floor of a solid of this height. */
  height?: number;
  /** Which of the two questions to answer. */
  ask?: "radius" | "count";
  /** Centres to measure or to begin at, as a list of points. Without them, restarts begin at random. */
  centres?: number[][];
  /** How many balls there are. */
  n?: number;
  /** Whether every centre must lie in the shape, as a sensor must. */
  inside?: boolean;
  /** Goes beyond the paper's method: polishes the covers by BFGS on the exact radius, with basin hopping. It is the default for your own shape. */
  best_effort?: boolean;
  /** Walls, as [[[x, y], [x, y]], …] or a file of lines. “lines” takes the open lines of the shape's own file, and “edges” also the edges of all its parts. */
  walls?: string | object;
  /** Whether the walls are being edited. */
  drawing_walls?: boolean;
  /** What each wall multiplies the reach by. With 0, a sensor needs a line of sight. */
  through_wall?: number;
  /** Sensors that exist already and stay, as a list or a file of points. They count among the balls. */
  fixed?: string | object;
  /** The only places for new sensors, as a list or a file of points. */
  candidates?: string | object;
  /** How much of the area must be covered, as 0.95 or 95%. */
  share?: number;
  /** How many sensors must reach a point: 2 is a double cover. */
  times?: number;
  /** Between the points at which coverage is checked, where walls, a share or a multiple cover need samples. */
  spacing?: number;
  /** Each gets the same seeds and budget. */
  baselines?: ("minimax-lloyd" | "lloyd" | "farthest-point")[];
  /** The steps of one restart. With 0, the centres are only measured. */
  steps?: number;
  /** The best of this many runs is kept. There are fewer by default for many balls. */
  restarts?: number;
  /** B, the random directions from which a step estimates the gradient. */
  perturbations?: number;
  /** The size of the first step's perturbations, as a share of the spacing between balls. */
  smoothing?: number;
  /** Multiplies the number of evaluations that best effort may use. */
  effort?: number;
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
  /** Draws the balls this much smaller, in percent, to show what they then miss. */
  shrink?: number;
  /** Each ball's radius: in the shape's units, in metres on the Earth, or with a unit, as in 3 km. */
  radius?: number;
  /** The rings of the shape “drawn”, as lists of [x, y]. A ring inside another is a hole. */
  sketch?: number[][][];
  /** Whether the sketch is being edited, rather than covered. */
  drawing?: boolean;
}

export interface FsnetSpec {
  lab: "fsnet";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** The kind of the inequality constraints. */
  family?: "qp" | "qcqp" | "socp";
  /** For cones: each constant is fitted so that every training parameter has a feasible point, or is the authors'. */
  offsets?: "feasible" | "anchored";
  /** Sines and cosines make the problem non-convex. Non-smooth also adds 0.1|y| to f. */
  shape?: string | object;
  /** The length of the answer y. */
  variables?: number;
  /** The length of the parameter x; fewer than the variables. */
  equalities?: number;
  /** Their number, besides the bounds of ±5. Each cone has as many rows. */
  inequalities?: number;
  /** The loss's weight on the squared distance from the prediction y to the feasible point z. */
  rho?: number;
  /** The iterations of the feasibility step that the gradient goes through. */
  depth?: number;
  /** The differentiated iterations are L-BFGS, as the authors have it, or plain gradient steps. */
  through?: "gradient" | "lbfgs";
  /** At test time, the feasibility step ends once φ is below this. */
  tolerance?: number;
  /** Every network first trains for so many steps on f + wφ, with w rising from 0.02 to 5. */
  warmup?: number;
  /** FSNet's training steps after the warm-up, each on 64 parameters. */
  steps?: number;
  /** AdamW's initial rate, which decays along a cosine. */
  lr?: number;
  /** The units in each of the network's two hidden layers. */
  width?: number;
  /** Each gets the same seeds and budget. */
  baselines?: ("undifferentiated" | "penalty" | "repaired" | "dc3")[];
  /** The weight of φ in the penalty network's loss. */
  weight?: number;
  /** The penalty network and DC3 get more steps than FSNet, since theirs are cheaper. */
  baseline_steps?: number;
  /** The number of test parameters x, which no network has trained on. */
  tests?: number;
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
  /** For the problem in two variables. Its network trains on x from −1 to 1. */
  x?: number;
  /** The training steps of the network for the problem in two variables. */
  plane_steps?: number;
}

export interface EqualityConstraintsSpec {
  lab: "equality-constraints";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** A sample's name, or a table as CSV text with a header. */
  data?: string | (string | number | null)[][];
  /** Each seed draws this share of the rows. The others are the test. */
  train_share?: number;
  /** Equalised odds asks for equal rates within each true class. */
  criterion?: "parity" | "prescribed" | "odds";
  /** Nested updates the multipliers after every K steps of the model, and simultaneous after each, with Adam. Augmented adds a penalty to the nested form. */
  form?: "nested" | "simultaneous" | "augmented";
  /** How fast a violated constraint gains weight. */
  dual_lr?: number;
  /** The model's steps between two updates of the multipliers. */
  inner?: number;
  /** The model's, for the baselines too. */
  lr?: number;
  /** The model's training steps, for the baselines too. */
  steps?: number;
  /** The baseline adds w times the squared violations to the loss. */
  weight?: number;
  /** More fixed weights to run. A weight of 0 is unconstrained. */
  sweep?: number[];
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
  /** The share of positive decisions in every group. */
  rate?: number;
  /** The weight of Σc², which damps the multipliers' swings. */
  penalty?: number;
  /** With multipliers, it is the whole objective. */
  weight_decay?: number;
  /** A faster wave is harder to learn. */
  beta?: number;
  /** For the initial condition, the boundary and the equation. Equal weights are always run too. */
  weights?: number[];
  /** The random points (x, t) at which each step tests u. */
  points?: number;
  /** With a table of your own, the keys whose values were guessed. A warning names each guess. */
  guessed?: ("target" | "task" | "groups")[];
  /** With a table of your own, the column to predict. */
  target?: string;
  /** The columns to predict it from. Text becomes one feature for each value. */
  inputs?: string[];
  /** Each combination of these columns' values is a group. */
  groups?: ("a" | "c")[];
}

export interface DataRemovalSpec {
  lab: "data-removal";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** How closely the spurious v follows the class in training. */
  r?: number;
  /** The correlation of v in the shifted test rows. */
  shift?: number;
  /** Which training rows are removed. */
  select?: "random" | "box" | "rows";
  /** At least one row must stay. */
  remove?: number;
  /** A range for each axis of the scatter. */
  box?: number[][];
  /** Holds the rows' weights near 1. A large κ gives certified removal. */
  kappa?: number;
  /** The standard deviation of b, which hides what a removal leaves. */
  noise?: number;
  /** The L2 penalty on the parameters, for each row. */
  lambda?: number;
  /** With the squared loss, the Newton step is exact. */
  loss?: "logistic" | "squared";
  /** With a larger ε, the model should be retrained. */
  budget?: number;
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
  /** Their numbers as a spreadsheet shows them, in which the header is 1. */
  rows?: number[];
  /** A sample's name, or a table as CSV text with a header. */
  data?: string | (string | number | null)[][];
  /** With a table of your own, the keys whose values were guessed. A warning names each guess. */
  guessed?: ("target" | "task" | "groups")[];
  /** With a table of your own, the column to predict. */
  target?: string;
  /** The columns to predict it from. Text becomes one feature for each value. */
  inputs?: string[];
  /** Each seed draws this share of the rows. The others are the test. */
  train_share?: number;
  /** The classifier reads a frozen network's hidden layer of this width. With 0, it reads the columns. */
  hidden?: number;
}

export interface SdpgoSpec {
  lab: "sdpgo";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** A sample's name, or a table as CSV text with a header. */
  data?: string | (string | number | null)[][];
  /** Each seed draws this share of the rows. The others are the test. */
  train_share?: number;
  /** The chance that a training label is changed to another class. */
  noise?: number;
  /** A feature less important than this gets no weight. */
  lambda?: number;
  /** The weight of the distillation loss, in SDPGO and DLB. */
  alpha?: number;
  /** Softens the teacher's and student's predictions. */
  tau?: number;
  /** It falls tenfold after half of the epochs, and again after three quarters. */
  lr?: number;
  /** Its learning rate. By default, SDPGO's. */
  plain_lr?: number;
  /** Its learning rate. By default, SDPGO's. */
  smoothing_lr?: number;
  /** The share of each label that is spread over all classes. */
  epsilon?: number;
  /** The standard deviation of the noise on every input. */
  jitter?: number;
  /** Passes over the data. A batch has 32 fresh and 32 repeated rows. */
  epochs?: number;
  /** The width of the hidden layer. */
  width?: number;
  /** Each gets the same seeds and budget. */
  baselines?: ("plain" | "smoothing" | "dlb")[];
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
  /** With a table of your own, the keys whose values were guessed. A warning names each guess. */
  guessed?: ("target" | "task" | "groups")[];
  /** With a table of your own, the column to predict. */
  target?: string;
  /** The columns to predict it from. Text becomes one feature for each value. */
  inputs?: string[];
}

export interface CoidoSpec {
  lab: "coido";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** A sample's name, or a table as CSV text with a header. */
  data?: string | (string | number | null)[][];
  /** Each seed draws this share of the rows. The others are the test. */
  train_share?: number;
  /** A redundant pool is half noisy copies of the three most typical rows of each class. */
  pool?: "plain" | "redundant";
  /** The rows to select; at least one for each class. */
  budget?: number;
  /** Whether each class gets its proportional share of the budget. */
  quotas?: boolean;
  /** How fast the balance of the two losses is learned. At 0.01, CoIDO is much like importance only. */
  balance_lr?: number;
  /** The quality scores are a row's cosine to its class's mean, its margin over other classes, and its sum. */
  scorer_inputs?: "all" | "qualities";
  /** The part of the pool that the scorer trains on. */
  scorer_share?: number;
  /** The scorer's passes over its rows, in batches of 32. */
  epochs?: number;
  /** The number of spectral clusters that the diversity loss compares. */
  clusters?: number;
  /** The steps of the classifier that trains on each selection. */
  steps?: number;
  /** Each gets the same seeds and budget. */
  baselines?: ("variance" | "importance" | "sum" | "random" | "k-center" | "full")[];
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
  /** With a table of your own, the keys whose values were guessed. A warning names each guess. */
  guessed?: ("target" | "task" | "groups")[];
  /** With a table of your own, the column to predict. */
  target?: string;
  /** The columns to predict it from. Text becomes one feature for each value. */
  inputs?: string[];
}

export interface ReditSpec {
  lab: "redit";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** The noise has the variance a²/3. With 0, ReDit is GRPO. */
  a?: number;
  /** The distribution of the noise on the rewards. */
  noise?: "gaussian" | "uniform";
  /** The responses to each prompt. */
  group?: number;
  /** Holds the policy near the pretrained one. */
  beta?: number;
  /** Whether both methods divide advantages by their group's standard deviation, as GRPO does. */
  divide?: boolean;
  /** The share of random tokens in the pretraining answers. More makes rewards rarer. */
  q?: number;
  /** What the policy must do with the prompt. */
  rule?: "sort" | "reverse" | "copy";
  /** Adam's, for both methods. */
  lr?: number;
  /** Each step samples eight groups. */
  steps?: number;
  /** Four tokens from 0 to 7, which the trained policies answer. */
  prompt?: number[];
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
}

export interface RepoSpec {
  lab: "repo";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** A response is safe if its tokens' loads add up to no more. */
  budget?: number;
  /** PPO-Lagrangian's limit on the mean cost. */
  threshold?: number;
  /** How fast λ moves, in RePO and PPO-Lagrangian. */
  alpha?: number;
  /** The multiplier's cap, in RePO and PPO-Lagrangian. */
  lambda_max?: number;
  /** Holds the policy near the reference. Below 0.05, PPO-Lagrangian tends to oscillate. */
  beta?: number;
  /** Adam's, for the policy. */
  lr?: number;
  /** Each has 64 responses and two updates. */
  steps?: number;
  /** What each of the tokens 0 to 7 uses of the budget. */
  loads?: number[];
  /** More thresholds d to run, which trace reward against safety. */
  sweep?: number[];
  /** Four tokens from 0 to 7, which the trained policies answer. */
  prompt?: number[];
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
}

export interface RobustAlignmentSpec {
  lab: "robust-alignment";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** The share of the 2,048 preference pairs that are synthetic. */
  synthetic?: number;
  /** What a 7 is worth to the synthetic judge. A right token is worth 1. */
  bias?: number;
  /** The number of pairs known to be human, which train the classifier. */
  trusted?: number;
  /** The scale of the margin in the DPO loss. A larger β keeps the policy nearer to the reference. */
  beta?: number;
  /** The smaller λ is, the more of a batch's weight goes to its hardest pairs. */
  lambda?: number;
  /** Adam's learning rate. */
  lr?: number;
  /** The same as DoRA's, unless the experiment tunes each method. */
  dpo_lr?: number;
  /** The same as DoRA's, unless the experiment tunes each method. */
  dpo_beta?: number;
  /** The same as DoRA's, unless the experiment tunes each method. */
  reweighting_lr?: number;
  /** The same as DoRA's, unless the experiment tunes each method. */
  reweighting_beta?: number;
  /** The same as DoRA's, unless the experiment tunes each method. */
  robust_lr?: number;
  /** The same as DoRA's, unless the experiment tunes each method. */
  robust_beta?: number;
  /** The same as DoRA's, unless the experiment tunes each method. */
  trusted_lr?: number;
  /** The same as DoRA's, unless the experiment tunes each method. */
  trusted_beta?: number;
  /** Training steps, each on 64 pairs. */
  steps?: number;
  /** Each gets the same seeds and budget. */
  baselines?: ("dpo" | "reweighting" | "robust" | "trusted")[];
  /** The method whose batch is drawn. */
  inspect?: "dora" | "dpo" | "reweighting" | "robust";
  /** Four tokens from 0 to 7, which the trained policies answer. */
  prompt?: number[];
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
}

export interface FoarlSpec {
  lab: "foarl";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** A separate model is trained for each problem. */
  problem?: "cvrp" | "tsp" | "orienteering" | "independent-set" | "vertex-cover" | "flow-shop" | "job-shop";
  /** Moves the instance's nodes to these points, rounded. */
  places?: string;
  /** A line for each node, with its coordinates from 0 to 99. Node 0 is the depot. */
  instance?: string;
  /** Which model answers the instance. */
  model?: "sft" | "foarl" | "longer";
  /** Which of the model's eight answers is shown. */
  sample?: number;
  /** Another number gives other samples for the instance. */
  draw?: number;
  /** It is judged by the same constraints and reward as the model's. */
  answer?: string;
  /** The reward for a readable answer, and then for each constraint met. */
  weights?: number[];
  /** What an optimal answer earns beyond feasibility. */
  optimality?: number;
  /** The penalty that holds FOARL's model near the SFT model. */
  beta?: number;
  /** Of so many samples at temperature 0.7, the best feasible one is kept. */
  best_of?: number;
  /** Each step imitates the optimal answers to 32 instances. */
  sft_steps?: number;
  /** AdamW's. It warms up for 5% of the steps, and falls linearly. */
  sft_lr?: number;
  /** Each step samples eight answers to each of eight instances. */
  steps?: number;
  /** The baseline “more SFT” uses it too. */
  lr?: number;
  /** Random instances, each solved exactly. */
  instances?: number;
  /** Fresh random instances, on which the models are scored. */
  tests?: number;
  /** Each gets the same seeds and budget. */
  baselines?: ("longer")[];
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
}

export interface TyrPrunerSpec {
  lab: "tyr-pruner";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** The shipped model, or a GPT-2 or Llama of your own: a folder, what `openCheckpoint` returns, or for the command a name on the Hugging Face Hub. */
  checkpoint?: string;
  /** The share of the heads, and of the neurons, that is removed. */
  sparsity?: number;
  /** The text that guides the pruning: “sample”, or your own with at least one line break. */
  data?: string | (string | number | null)[][];
  /** The share at the end of your own calibration text that pruning never sees. The models are measured on it too. */
  held_out?: number;
  /** The text on which the models are measured: “sample”, or your own with at least one line break. */
  validation?: string;
  /** What ranks the heads or neurons inside a sublayer. */
  score?: "both" | "second-order";
  /** What a block passes to the next while the supernet is built: a weighted mean of its pruned outputs, the middle one, or the dense one. */
  accumulation?: "expectation" | "centre" | "none";
  /** What the search lowers: the divergence from the dense model, as in the paper, or the perplexity on the calibration text. */
  fitness?: "kl" | "perplexity";
  /** Each builds a supernet around the best sparsities so far, at half the spacing. */
  iterations?: number;
  /** Of the evolutionary search, in each iteration. */
  generations?: number;
  /** The candidates that each generation tries. */
  offspring?: number;
  /** The tokens on which candidates are scored, in each of three rounds. */
  tokens?: number[];
  /** The text that the model continues. */
  prompt?: string;
  /** Stretches of 128 tokens, from which the search draws its batches. */
  windows?: number;
  /** How many of the search windows give each matrix H. */
  calibration_windows?: number;
  /** Held-out text, which the search never sees. */
  validation_windows?: number;
  /** For the curve of perplexity against sparsity. Each takes a search. */
  sparsities?: number[];
  /** Each gets the same seeds and budget. */
  baselines?: ("magnitude" | "refit" | "uniform" | "surgeon" | "no-accumulation")[];
  /** The share that you would remove from each sublayer: attention, then MLP, block by block. */
  yours?: number[];
  /** Shares by sublayer, as in {"1": 0}, which are met exactly. Those of `yours` shift to keep the totals. */
  held?: Record<string, number>;
  /** Which pruned model the files hold. */
  export?: "tyr" | "yours";
  /** “compact” leaves out what was removed, and only Talweg opens it. “transformers” has zeros there. */
  format?: "compact" | "transformers";
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
}

export interface LearningToWatermarkSpec {
  lab: "learning-to-watermark";
  /** The version of the spec format. */
  version?: number;
  /** All randomness comes from this. */
  seed?: number;
  /** Automatic sends wide work to the GPU and keeps paths exact on the CPU. */
  backend?: "auto" | "cpu" | "gpu";
  /** Gives the other keys their defaults. */
  preset?: string;
  /** The shipped model, or a GPT-2 or Llama of your own: a folder, what `openCheckpoint` returns, or for the command a name on the Hugging Face Hub. */
  checkpoint?: string;
  /** “train”, or the text of a saved selector.json, which spares the training. */
  selector?: string;
  /** The text that the model continues. */
  prompt?: string;
  /** What marks the paragraph, and what the detector looks for. */
  method?: "ltw-1" | "ltw-0" | "kgw" | "unigram" | "sweet-1.2" | "sweet-3.0" | "sweet-3.5";
  /** Paste or type any text. Without one, the detector gets the paragraph above. */
  text?: string;
  /** What is added to the green tokens' logits. */
  delta?: number;
  /** The share of the vocabulary that is green. */
  gamma?: number;
  /** The secret behind the green lists. Each further seed adds 1 to it. */
  key?: number;
  /** In the quality loss: stay near the unmarked text. */
  similarity_weight?: number;
  /** In the quality loss: mark where the model is unsure. */
  entropy_weight?: number;
  /** In the detection loss: raise z. */
  z_weight?: number;
  /** In the detection loss: mark more while few tokens are marked. */
  ratio_weight?: number;
  /** The selector is trained once, for all strengths. */
  training_delta?: number;
  /** The gradient steps that train the selector. */
  steps?: number;
  /** The prompts in each training step. */
  batch?: number;
  /** The tokens generated for each prompt in training. */
  training_tokens?: number;
  /** Adam's, for the selector. */
  lr?: number;
  /** The tokens generated after each prompt. */
  tokens?: number;
  /** No run of so many tokens is written twice. The authors use 8, and 0 allows any repeat. */
  no_repeat?: number;
  /** The texts on which the methods are compared. 0 skips the comparison. */
  prompts?: number;
  /** Unmarked passages, on which false positives are counted. */
  passages?: number;
  /** The values of δ on the curves of perplexity against z. */
  deltas?: number[];
  /** Each gets the same seeds and budget. */
  baselines?: ("ltw-0" | "kgw" | "unigram" | "sweet-1.2" | "sweet-3.0" | "sweet-3.5")[];
  /** How often the comparison is repeated. A verdict needs at least 5. */
  seeds?: number;
}
