//! A `tokenizer.json`, as Hugging Face's `tokenizers` reads it.

use talweg_core::error::{Error, Result};
use tokenizers::pipeline::{PreTokenize, PreTokenizerScratch};
use tokenizers::{DecodeOptions, EncodeOptions};

/// Tokens that still end inside a character after so many are taken to spell none.
const MAX_PENDING_TOKENS: usize = 8;

#[derive(Clone)]
pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    /// The file's text.
    pub json: String,
    /// The tokens that begin every text, such as Llama's `<s>`.
    pub prefix: Vec<usize>,
    /// The tokens that steer a model and are no text, such as the end of a turn.
    pub special: Vec<usize>,
    /// A word, with its tokens. Some decoders drop a text's first space, so tokens are decoded after these.
    context: (String, Vec<u32>),
}

fn fault(error: tokenizers::Error) -> Error {
    Error::input(format!("The tokenizer cannot be used: {}.", error.to_string().trim_end_matches('.')))
}

fn encode(tokenizer: &tokenizers::Tokenizer, text: &str, adds_special: bool) -> Result<Vec<u32>> {
    let options = EncodeOptions::default().with_add_special_tokens(adds_special).without_padding().without_truncation();
    let encodings = tokenizer.encode(text, &options).wait().map_err(fault)?;
    Ok(encodings.iter().flat_map(|encoding| encoding.ids()).copied().collect())
}

impl Tokenizer {
    pub fn new(json: String) -> Result<Self> {
        let inner = tokenizers::from_str(&json).map_err(fault)?;
        let word = encode(&inner, "a", false)?;
        let whole_text = encode(&inner, "a", true)?;
        let prefix = whole_text.iter().take_while(|id| !word.contains(id)).map(|&id| id as usize).collect();
        let added = inner.get_added_vocabulary().get_added_tokens_decoder();
        let special = added.filter(|(_, token)| token.special).map(|(id, _)| id as usize).collect();
        let context = (inner.decode(&word, &DecodeOptions::keep_specials()).map_err(fault)?, word);
        Ok(Self { inner, json, prefix, special, context })
    }

    /// The ids of all its tokens.
    pub fn ids(&self) -> Vec<usize> {
        self.inner.get_vocab(true).map(|(_, id)| id as usize).collect()
    }

    /// The words and other pieces of a text, across which no token reaches.
    pub fn pieces<'a>(&self, text: &'a str) -> Result<Vec<&'a str>> {
        let mut spans = vec![];
        let scratch = &mut PreTokenizerScratch::default();
        self.inner.get_pre_tokenizer().pre_tokenize(text, scratch, &mut spans).map_err(fault)?;
        Ok(spans.into_iter().map(|span| &text[span.range()]).collect())
    }

    /// Without the [`prefix`](Self::prefix).
    pub fn encode(&self, text: &str) -> Result<Vec<usize>> {
        Ok(encode(&self.inner, text, false)?.into_iter().map(|id| id as usize).collect())
    }

    pub fn with_prefix(&self, tokens: &[usize]) -> Vec<usize> {
        [&self.prefix, tokens].concat()
    }

    /// What the tokens add to a text that has begun.
    pub fn decode(&self, ids: &[usize]) -> String {
        let (word, word_ids) = &self.context;
        let ids = Vec::from_iter(word_ids.iter().copied().chain(ids.iter().map(|&id| id as u32)));
        let text = self.inner.decode(&ids, &DecodeOptions::keep_specials()).unwrap_or_default();
        text.strip_prefix(word).unwrap_or(&text).into()
    }

    /// What each token adds to the text. A character that is spread over several belongs to the last of them.
    pub fn spellings(&self, ids: &[usize]) -> Vec<String> {
        let mut first_pending = 0;
        let mut spellings = vec![];
        for end in 1..=ids.len() {
            let text = self.decode(&ids[first_pending..end]);
            let may_go_on = end < ids.len() && end - first_pending < MAX_PENDING_TOKENS;
            if may_go_on && text.ends_with(char::REPLACEMENT_CHARACTER) {
                spellings.push(String::new());
            } else {
                spellings.push(text);
                first_pending = end;
            }
        }
        spellings
    }
}
