//! The order of the stages: the selector, the paragraph, the detector, and then the comparison.

use super::comparison::Runs;
use super::method::training::TrainedSelector;
use super::method::{Gate, GreenLists, MarkedText};
use super::stages::{
    Detect, Detection, GateConfig, GenerateParagraph, Models, ParagraphConfig, ReadPassage, SchemeConfig, TrainSelector,
};
use super::{LTW, Method, Selection, Watermark};
use talweg_core::error::Result;
use talweg_core::report::Report;
use talweg_lab::claims::add_tests;
use talweg_lab::{Runner, Staged};

/// Up to so many weights, a model is fast enough to generate a paragraph for each preview of the training.
const MAX_WEIGHTS_FOR_PREVIEWS: u64 = 2_000_000;
/// In weights times tokens: about 150 ms. A paragraph that takes less is not previewed, because it would flicker.
const MIN_WORK_FOR_PREVIEWS: u64 = 200_000_000;

/// The results so far.
#[derive(Clone, Copy)]
pub(super) struct Results<'a> {
    pub models: &'a Models,
    pub prompt: &'a [usize],
    pub trained: &'a TrainedSelector,
    pub paragraph: Option<&'a MarkedText>,
    pub detection: Option<&'a Detection>,
    /// LTW-1 comes first, and each has at least one trial.
    pub methods: &'a [Runs],
}

impl<'a> Results<'a> {
    fn new(models: &'a Models, prompt: &'a [usize], trained: &'a TrainedSelector) -> Self {
        Self { models, prompt, trained, paragraph: None, detection: None, methods: &[] }
    }
}

impl Watermark {
    pub(super) async fn run_experiment(&self, runner: &Runner<'_>) -> Result<Report> {
        runner.expect_runs(1 + self.comparison_runs());
        let models = &Models::open(runner, &self.checkpoint).await?;
        let prompt = &models.loaded.encode_prompt(&self.prompt)?;

        let on_step = async |trained: &TrainedSelector| self.preview_training(runner, models, prompt, trained).await;
        let trained = runner.run_shared("selector 0", self.training_stage(models, 0, on_step)).await?;
        let mut results = Results::new(models, prompt, &trained);
        let scheme = self.scheme(models, self.shown.method, &trained, 0);

        let weights = models.language_model().architecture().weights();
        let on_token = |text: &MarkedText| {
            if weights * text.steps.len() as u64 > MIN_WORK_FOR_PREVIEWS {
                runner.preview(&|| self.report(runner, Results { paragraph: Some(text), ..results }));
            }
        };
        let stage = GenerateParagraph { scheme, config: self.paragraph_config(prompt), on_token: &on_token };
        let paragraph = runner.stage("paragraph", stage).await?;
        results.paragraph = Some(&paragraph);

        let paragraph_text = models.loaded.tokenizer().decode(&paragraph.tokens());
        let text = if self.text.is_empty() { &paragraph_text } else { &self.text };
        let passage = runner.stage("passage", ReadPassage { loaded: &models.loaded, prompt, text }).await?;
        let detection = runner.stage("detection", Detect { scheme, passage: &passage }).await?;
        results.detection = Some(&detection);

        let methods = self.compare(runner, results, &trained).await?;
        let mut report = self.report(runner, Results { methods: &methods, ..results });
        self.add_selector_file(&mut report, results);
        add_tests(&mut report, self.tests(&methods));
        Ok(report)
    }

    /// Each `repeat`, which is an index into the seeds, has a key of its own.
    fn green_lists(&self, models: &Models, method: Method, repeat: usize) -> GreenLists {
        let vocabulary = models.language_model().vocabulary();
        GreenLists::new(self.key + repeat as u64, self.gamma, vocabulary, method.is_contextual)
    }

    pub(super) fn scheme<'a>(
        &self,
        models: &'a Models,
        method: Method,
        trained: &'a Staged<TrainedSelector>,
        repeat: usize,
    ) -> SchemeConfig<'a> {
        let gate = match method.selection {
            Selection::Learned => GateConfig::Learned(trained),
            Selection::All => GateConfig::All,
            Selection::Entropy(threshold) => GateConfig::Entropy(threshold),
        };
        SchemeConfig { models, lists: self.green_lists(models, method, repeat), gate, no_repeat: self.no_repeat }
    }

    pub(super) fn training_stage<'a, F>(
        &'a self,
        models: &'a Models,
        repeat: usize,
        on_step: F,
    ) -> TrainSelector<'a, F> {
        let lists = self.green_lists(models, LTW.method, repeat);
        TrainSelector {
            models,
            lists,
            config: &self.training,
            seed: self.seeds[repeat],
            saved: self.saved.as_ref(),
            on_step,
        }
    }

    fn paragraph_config<'a>(&self, prompt: &'a [usize]) -> ParagraphConfig<'a> {
        ParagraphConfig { prompt, tokens: self.tokens, delta: self.delta, seed: self.seeds[0] }
    }

    /// Shows the selector in training, with a paragraph that it marks if the model is fast.
    async fn preview_training(
        &self,
        runner: &Runner<'_>,
        models: &Models,
        prompt: &[usize],
        trained: &TrainedSelector,
    ) -> Result<()> {
        if !runner.host.wants_previews() || !runner.is_preview_due() {
            return Ok(());
        }

        let model = models.language_model();
        let mut paragraph = None;
        if model.architecture().weights() <= MAX_WEIGHTS_FOR_PREVIEWS {
            let gate = match self.shown.method.selection {
                Selection::Learned => Gate::Learned(&trained.selector, models.encoder()),
                Selection::All => Gate::All,
                Selection::Entropy(threshold) => Gate::Entropy(threshold),
            };
            let scheme = models.scheme(self.green_lists(models, self.shown.method, 0), gate, self.no_repeat);
            let config = self.paragraph_config(prompt);
            paragraph = Some(runner.without_progress(config.generate(runner, &scheme, &|_| ())).await?);
        }

        let results = Results { paragraph: paragraph.as_ref(), ..Results::new(models, prompt, trained) };
        runner.preview_now(&|| self.report(runner, results));
        Ok(())
    }
}
