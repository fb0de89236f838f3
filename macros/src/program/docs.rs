//! Turns a C comment into Markdown that shows the same text, and holds no doctest, link or HTML.

pub fn markdown(comment: &str) -> String {
    let mut markdown = String::new();
    let mut fenced = false;
    for line in comment.lines().map(undecorated) {
        if line.trim_start().starts_with("```") {
            markdown.push_str(if fenced { "```" } else { "```text" });
            fenced = !fenced;
        } else if fenced {
            markdown.push_str(line);
        } else {
            // Indentation is dropped, as four spaces would start a Markdown code block.
            let words: Vec<_> = line.split_whitespace().collect();
            push_escaped(&mut markdown, &words.join(" "));
        }
        markdown.push('\n');
    }
    if fenced {
        markdown.push_str("```");
    }
    markdown.trim().to_owned()
}

/// A comment's line without its delimiters. Empty if it is only a separator such as `// -----`.
fn undecorated(line: &str) -> &str {
    let trimmed = line.trim();
    let text = match trimmed.strip_prefix("//") {
        Some(text) => text.trim_start_matches(['/', '!']),
        None => {
            let text = trimmed.strip_suffix("*/").map_or(trimmed, |t| t.trim_end_matches('*'));
            text.strip_prefix("/*").unwrap_or(text).trim_start_matches(['*', '!'])
        }
    };
    if text.chars().all(|c| "/*=-_#~ ".contains(c)) {
        return "";
    }
    text.strip_prefix(' ').unwrap_or(text)
}

/// Appends `line` with its Markdown escaped, except for list bullets and code between pairs of
/// single backticks.
fn push_escaped(markdown: &mut String, line: &str) {
    let paired = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    let mut in_code = false;
    for character in line.chars() {
        if character == '`' && paired {
            in_code = !in_code;
        } else if !in_code && "\\`*[]<>#~|&".contains(character) {
            markdown.push('\\');
        }
        // The compiler refuses these direction marks in documentation.
        if !matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            markdown.push(character);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::markdown;

    #[test]
    fn drops_the_delimiters_of_each_style() {
        for comment in [
            "// One.\n//\n// Two.\n",
            "/// One.\n///\n/// Two.\n",
            "/**\n * One.\n *\n * Two.\n */\n",
            "/* One.\n\n   Two. */\n",
            "// ======\n//! One.\n// ------\n/** Two. **/\n",
        ] {
            assert_eq!(markdown(comment), "One.\n\nTwo.");
        }
    }

    #[test]
    fn text_stays_text() {
        assert_eq!(markdown("// a[i] * `b[i]` <T>"), r"a\[i\] \* `b[i]` \<T\>");
        assert_eq!(markdown("// A\n//\n//     f(x);"), "A\n\nf(x);");
        assert_eq!(markdown("// ```\n//   f(*x);"), "```text\n  f(*x);\n```");
        assert_eq!(markdown("// - ```rust"), r"- \`\`\`rust");
    }
}
