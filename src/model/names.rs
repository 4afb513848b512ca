//! Compares names as people type them, and finds what a misspelt one was meant to be.

const SHOWN: usize = 5;
const MOST_LISTED: usize = 30;
const LEAST_LIKENESS: f64 = 0.4;
/// Comparing is quadratic in length, and no name in the game is this long.
const LONGEST_NAME: usize = 200;

/// A name without case, spaces or punctuation, for comparing with what people type.
pub fn fold(name: &str) -> String {
    let plain = |c: char| match c {
        'ö' | 'ó' => 'o',
        'ä' | 'á' => 'a',
        'í' => 'i',
        other => other,
    };
    name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).map(plain).collect()
}

/// A gem's name may come with or without "Support".
pub fn are_same(a: &str, b: &str) -> bool {
    fold(a).trim_end_matches("support") == fold(b).trim_end_matches("support")
}

pub fn is_among(name: &str, list: &[String]) -> bool {
    list.iter().any(|entry| are_same(entry, name))
}

/// The candidates most like `name`, best first; none if nothing is near.
pub fn closest<'a>(name: &str, candidates: &'a [impl AsRef<str>], limit: usize) -> Vec<&'a str> {
    let name: String = name.trim().to_lowercase().chars().take(LONGEST_NAME).collect();
    let mut scored: Vec<(f64, &str)> = candidates
        .iter()
        .map(|candidate| (likeness(&name, &candidate.as_ref().to_lowercase()), candidate.as_ref()))
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.dedup_by_key(|entry| entry.1);
    // Beside a near miss, the distant ones are noise.
    let floor = scored.first().map_or(0.0, |best| LEAST_LIKENESS.max(best.0 - 0.2));
    scored.into_iter().take_while(|entry| entry.0 >= floor).take(limit).map(|entry| entry.1).collect()
}

/// A sentence, with a leading space, that names the closest candidates; empty if there are none.
pub fn suggest(name: &str, candidates: &[impl AsRef<str>]) -> String {
    match closest(name, candidates, SHOWN).as_slice() {
        [] => String::new(),
        near => format!(" Closest: {}.", near.join(", ")),
    }
}

/// The same for a short list, all of which it names if none is close.
pub fn suggest_or_list(name: &str, candidates: &[impl AsRef<str>]) -> String {
    match suggest(name, candidates) {
        hint if hint.is_empty() && !candidates.is_empty() => {
            format!(" Choices: {}.", super::text::first_few(candidates.iter().map(AsRef::as_ref), MOST_LISTED, ", "))
        }
        hint => hint,
    }
}

fn likeness(name: &str, candidate: &str) -> f64 {
    let spelling = strsim::normalized_damerau_levenshtein(name, candidate).max(strsim::sorensen_dice(name, candidate));
    if name.len() >= 3 && candidate.contains(name) {
        spelling.max(0.7 + 0.3 * name.len() as f64 / candidate.len() as f64)
    } else {
        spelling
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forgives_slips_and_word_order_but_not_nonsense() {
        let names = ["Heart of Oak", "Heart of Ice", "Finesse", "Iron Reflexes"];
        assert_eq!(closest("hart of oak", &names, 1), ["Heart of Oak"]);
        assert_eq!(closest("reflexes iron", &names, 5), ["Iron Reflexes"]);
        assert_eq!(suggest("qqqq", &names), "");
    }
}
