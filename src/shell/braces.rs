//! `a.{rs,toml}`, in a file's name and in a glob.

use crate::limits;

/// The texts that `text` stands for, or `None` if they are too many or too long.
pub fn expand_braces(text: &str) -> Option<Vec<String>> {
    let (mut done, mut waiting) = (Vec::new(), vec![text.to_owned()]);
    while let Some(text) = waiting.pop() {
        let Some(marks) = first_choice(&text) else {
            done.push(text);
            continue;
        };
        let count = done.len() + waiting.len() + marks.len() - 1;
        if count > limits::BRACE_CHOICES || text.len() > limits::PATH_BYTES {
            return None;
        }
        let (before, after) = (&text[..marks[0]], &text[marks[marks.len() - 1] + 1..]);
        let choices = marks.windows(2).rev().map(|pair| &text[pair[0] + 1..pair[1]]);
        waiting.extend(choices.map(|choice| [before, choice, after].concat()));
    }
    Some(done)
}

/// Where the braces and commas of the first choice to close stand.
fn first_choice(text: &str) -> Option<Vec<usize>> {
    let (mut open, mut bytes) = (Vec::<Vec<usize>>::new(), text.bytes().enumerate());
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'{' => open.push(vec![at]),
            b',' => open.last_mut().into_iter().for_each(|marks| marks.push(at)),
            b'}' => {
                if let Some(mut marks) = open.pop().filter(|marks| marks.len() > 1) {
                    marks.push(at);
                    return Some(marks);
                }
            }
            _ => {}
        }
    }
    None
}
