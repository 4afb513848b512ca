use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure worded for the caller: it names the bad value and the way out.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// The handle of the build that the call was about.
    pub build: Option<String>,
}

/// What went wrong, for code that reacts to it and for the log, which never holds messages.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ErrorKind {
    /// The caller's arguments or build are at fault.
    Input,
    /// The work needs the network and `--offline` is set.
    Offline,
    /// A service could not be reached, refused, or answered nonsense.
    Network,
    /// No Path of Building was found, and none could be downloaded.
    PobMissing,
    /// The build is of a league that this PoB does not know.
    PobTooOld,
    /// Another PoB has taken over since the build was calculated.
    PobChanged,
    /// PoB lacks these data files or folders, named relative to its script folder.
    MissingData(Vec<PathBuf>),
    /// PoB raised an error, ran out of memory or got stuck.
    Engine,
    Cancelled,
    /// A fault of ours or of the machine.
    Internal,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), build: None }
    }

    pub fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub fn network(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Network, message)
    }

    pub fn engine(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Engine, message)
    }

    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Internal, message)
    }

    pub fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "The call was cancelled.")
    }

    /// Adds a sentence, such as the state that the build was left in.
    #[must_use]
    pub fn and(mut self, sentence: &str) -> Self {
        self.message.push(' ');
        self.message.push_str(sentence);
        self
    }
}

impl ErrorKind {
    /// Whether other input could succeed where this failed.
    pub(crate) fn is_about_the_input(&self) -> bool {
        matches!(self, Self::Input | Self::MissingData(_) | Self::Engine)
    }

    pub fn label(&self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Offline => "offline",
            Self::Network => "network",
            Self::PobMissing => "pob_missing",
            Self::PobTooOld => "pob_too_old",
            Self::PobChanged => "pob_changed",
            Self::MissingData(_) => "missing_data",
            Self::Engine => "engine",
            Self::Cancelled => "cancelled",
            Self::Internal => "internal",
        }
    }
}
