// `make generate` writes this file. Do not edit it.

import type * as results from "./results.js";
import type * as specs from "./specs.js";

/** Each lab's resolved spec and its result. Some keys of a paper's lab exist only in some of its experiments. */
export interface Labs {
  "landscape": { spec: Required<specs.LandscapeSpec>; result: results.LandscapeResult };
  "sweep": { spec: Required<specs.SweepSpec>; result: results.SweepResult };
  "compare": { spec: specs.CompareSpec; result: results.CompareResult };
  "fit": { spec: specs.FitSpec; result: results.FitResult };
  "training": { spec: specs.TrainingSpec; result: results.TrainingResult };
  "training-map": { spec: specs.TrainingMapSpec; result: results.TrainingMapResult };
  "equivariance": { spec: Required<specs.EquivarianceSpec>; result: results.EquivarianceResult };
  "uba": { spec: specs.UbaSpec; result: results.UbaResult };
  "clipped-scion": { spec: specs.ClippedScionSpec; result: results.ScionResult };
  "rhgd": { spec: specs.RhgdSpec; result: results.RhgdResult };
  "hessian-tradeoff": { spec: specs.HessianTradeoffSpec; result: results.TradeoffResult };
  "bayes": { spec: specs.BayesSpec; result: results.BayesResult };
  "infinity-gp": { spec: specs.InfinityGpSpec; result: results.BayesResult };
  "mobo-osd": { spec: specs.MoboOsdSpec; result: results.MoboResult };
  "covering": { spec: specs.CoveringSpec; result: results.CoveringResult };
  "fsnet": { spec: specs.FsnetSpec; result: results.FsnetResult };
  "equality-constraints": { spec: specs.EqualityConstraintsSpec; result: results.EqualityResult };
  "data-removal": { spec: specs.DataRemovalSpec; result: results.RemovalResult };
  "sdpgo": { spec: specs.SdpgoSpec; result: results.SdpgoResult };
  "coido": { spec: specs.CoidoSpec; result: results.CoidoResult };
  "redit": { spec: specs.ReditSpec; result: results.ReditResult };
  "repo": { spec: specs.RepoSpec; result: results.RepoResult };
  "robust-alignment": { spec: specs.RobustAlignmentSpec; result: results.AlignmentResult };
  "foarl": { spec: specs.FoarlSpec; result: results.FoarlResult };
  "tyr-pruner": { spec: Required<specs.TyrPrunerSpec>; result: results.TyrResult };
  "learning-to-watermark": { spec: Required<specs.LearningToWatermarkSpec>; result: results.WatermarkResult };
}

export type Spec =
  | specs.LandscapeSpec
  | specs.SweepSpec
  | specs.CompareSpec
  | specs.FitSpec
  | specs.TrainingSpec
  | specs.TrainingMapSpec
  | specs.EquivarianceSpec
  | specs.UbaSpec
  | specs.ClippedScionSpec
  | specs.RhgdSpec
  | specs.HessianTradeoffSpec
  | specs.BayesSpec
  | specs.InfinityGpSpec
  | specs.MoboOsdSpec
  | specs.CoveringSpec
  | specs.FsnetSpec
  | specs.EqualityConstraintsSpec
  | specs.DataRemovalSpec
  | specs.SdpgoSpec
  | specs.CoidoSpec
  | specs.ReditSpec
  | specs.RepoSpec
  | specs.RobustAlignmentSpec
  | specs.FoarlSpec
  | specs.TyrPrunerSpec
  | specs.LearningToWatermarkSpec;
