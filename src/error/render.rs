//! An error drawn as a compiler would draw it.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Error, Escaped, Severity};

impl Error {
    /// Several lines for people: the message, a window of the line with the fault marked, and the
    /// hint. With `colour` it has a terminal's escape codes.
    ///
    /// ```
    /// let error = featline::load(featline::Input::bytes(b"1 1:7b\n").named("train.svm")).unwrap_err();
    /// assert!(error.render(false).contains("1 | 1 1:7b\n  |   ^^^^ [0].features[0].value"));
    /// ```
    pub fn render(&self, colour: bool) -> String {
        let kind = self.kind();
        let level =
            if kind.severity() == Severity::Warning { Level::WARNING } else { Level::ERROR };
        let path = self.path().map(|path| Escaped::path(path).to_string());
        let place = match (path, self.line().zip(self.column())) {
            (Some(path), Some((line, column))) => Some(format!("{path}:{line}:{column}")),
            (None, Some((line, column))) => Some(format!("line {line}, column {column}")),
            (path, None) => path,
        };
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let title =
            |text: String| Group::with_title(level.clone().primary_title(text).id(kind.code()));
        let help = Level::HELP.message(self.hint());
        let (Some(excerpt), Some(line), Some(place)) = (self.excerpt(), self.line(), &place) else {
            let place = place.map(|place| place + ": ").unwrap_or_default();
            return renderer.render(&[title(place + &self.message()).element(help)]);
        };

        let mark = AnnotationKind::Primary.span(excerpt.fault.clone()).label(self.access_path());
        let snippet = Snippet::source(&excerpt.text).path(place).line_start(line as usize);
        let snippet = snippet.fold(false).annotation(mark);
        let drawn = renderer.render(&[title(self.message()).element(snippet).element(help)]);
        // The renderer adds a place of its own, but counts the column from the start of the window.
        let column = excerpt.text[..excerpt.fault.start].chars().count() + 1;
        drawn.replacen(&format!("{place}:{line}:{column}"), place, 1)
    }
}
