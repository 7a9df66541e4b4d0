//! Reads a game's shader code, and adapts a shader that was written for ordinary sprites so that it can draw a batch.

use std::ops::Range;

/// The engine refuses includes that are nested deeper than this.
const MAX_INCLUDE_DEPTH: usize = 25;
/// A shader that uses any of these can tell an atlas from the frame's own texture.
const TEXTURE_BUILT_INS: [&str; 8] = [
    "UV",
    "TEXTURE",
    "TEXTURE_PIXEL_SIZE",
    "REGION_RECT",
    "NORMAL",
    "NORMAL_MAP",
    "NORMAL_TEXTURE",
    "SPECULAR_SHININESS_TEXTURE",
];
/// The one use of them that gives the same result with either.
const PLAIN_SAMPLE: [&str; 6] = ["texture", "(", "TEXTURE", ",", "UV", ")"];

/// Where the tokens of `code` are, without comments. A token is a word, a string, or one other character.
fn tokenize(code: &str) -> Vec<Range<usize>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(first) = code[start..].chars().next() {
        let rest = &code[start..];
        let through = |skip: usize, end: &str| rest[skip..].find(end).map_or(rest.len(), |at| skip + at + end.len());
        let (len, is_token) = match first {
            '/' if rest.starts_with("//") => (through(2, "\n"), false),
            '/' if rest.starts_with("/*") => (through(2, "*/"), false),
            '"' => (through(1, "\""), true),
            _ if is_word(first) => (rest.find(|c| !is_word(c)).unwrap_or(rest.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        if is_token {
            tokens.push(start..start + len);
        }
        start += len;
    }
    tokens
}

/// A shader's code with its includes in place.
pub struct ShaderSource {
    code: String,
    tokens: Vec<Range<usize>>,
}

impl ShaderSource {
    /// `load` takes the path of a file and a path that it includes, and gives the included file's own path and code.
    pub fn new(code: &str, path: &str, load: &impl Fn(&str, &str) -> Option<(String, String)>) -> Self {
        Self::of(Self::of(code.into()).with_includes(path, load, &mut Vec::new()))
    }

    /// `code` has no includes left.
    pub fn of(code: String) -> Self {
        Self { tokens: tokenize(&code), code }
    }

    /// `open` are the files that are being included. One that includes itself is left for the engine to report.
    fn with_includes(
        &self,
        path: &str,
        load: &impl Fn(&str, &str) -> Option<(String, String)>,
        open: &mut Vec<String>,
    ) -> String {
        let mut edits = Vec::new();
        for at in self.find(&["#", "include"]) {
            let Some((included, code)) = load(path, self.token(at + 2).trim_matches('"')) else { continue };
            if at + 2 < self.tokens.len() && open.len() < MAX_INCLUDE_DEPTH && !open.contains(&included) {
                open.push(included.clone());
                let code = Self::of(code).with_includes(&included, load, open);
                open.pop();
                edits.push((self.tokens[at].start..self.tokens[at + 2].end, code + "\n"));
            }
        }
        self.edited(edits)
    }

    /// Empty past the end.
    fn token(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &self.code[token.clone()])
    }

    /// The index of each token that begins this sequence.
    fn find(&self, sequence: &[&str]) -> impl Iterator<Item = usize> {
        (0..self.tokens.len())
            .filter(move |&at| (at..).zip(sequence).all(|(index, &wanted)| self.token(index) == wanted))
    }

    /// Whether the code has this word outside its comments.
    pub fn mentions(&self, word: &str) -> bool {
        self.find(&[word]).next().is_some()
    }

    pub fn defines(&self, function: &str) -> bool {
        self.find(&["void", function, "("]).next().is_some()
    }

    /// Whether it would draw differently from an atlas than from each frame's own texture.
    pub fn needs_own_texture(&self) -> bool {
        let uses = (0..self.tokens.len()).filter(|&at| TEXTURE_BUILT_INS.contains(&self.token(at))).count();
        uses > 2 * self.find(&PLAIN_SAMPLE).count()
    }

    /// The shader with `include`, the code of `throng.gdshaderinc`, before its own, and with the unit's flash applied
    /// at the end of `fragment()`. It must not define `vertex()`.
    pub fn adapted(&self, include: &str) -> String {
        const FLASH: &str = "\nCOLOR = throng_flashed(COLOR, throng_packed);\n";
        let mut edits = Vec::new();
        for at in self.find(&["shader_type", "canvas_item", ";"]) {
            edits.push((self.tokens[at].start..self.tokens[at + 2].end, String::new()));
        }
        for end in self.find(&["void", "fragment", "("]).filter_map(|at| self.closing_brace(at)) {
            edits.push((end..end, FLASH.into()));
        }
        let default_fragment =
            if self.defines("fragment") { String::new() } else { format!("void fragment() {{{FLASH}}}") };
        // The include's light() would ignore normals that the shader makes.
        let has_own_light = self.defines("light") || self.mentions("NORMAL") || self.mentions("NORMAL_MAP");
        let options = if has_own_light { "#define THRONG_OWN_LIGHT" } else { "" };
        let code = format!(
            "shader_type canvas_item;\n{options}\n{include}\n\
             #define REGION_RECT (vec4(throng_rect.xy, throng_rect.zw - throng_rect.xy) * TEXTURE_PIXEL_SIZE.xyxy)\n\
             {}\n{default_fragment}",
            self.edited(edits),
        );
        Self::of(code).transforming()
    }

    /// Whether it has a render mode under which the engine leaves `VERTEX` as `vertex()` does.
    fn skips_transform(&self) -> bool {
        self.mentions("skip_vertex_transform") || self.mentions("world_vertex_coords")
    }

    /// The code of a shader that has the include, made fit to draw a batch. One that skips the engine's transform has
    /// its own, and is fit already.
    pub fn for_batches(&self) -> String {
        if self.skips_transform() { self.code.clone() } else { self.transforming() }
    }

    /// The code, with the include's `vertex()` transforming each sprite in place of the engine.
    fn transforming(&self) -> String {
        let mode = if self.skips_transform() { "" } else { "render_mode skip_vertex_transform;" };
        let turn_on = |at: usize| {
            (self.tokens[at].start..self.tokens[at + 4].end, format!("{mode} const bool THRONG_TRANSFORMS = true"))
        };
        self.edited(self.find(&["const", "bool", "THRONG_TRANSFORMS", "=", "false"]).map(turn_on).collect())
    }

    /// Where the first block after a token ends.
    fn closing_brace(&self, from: usize) -> Option<usize> {
        let mut depth = 0;
        for at in from..self.tokens.len() {
            match self.token(at) {
                "{" => depth += 1,
                "}" if depth == 1 => return Some(self.tokens[at].start),
                "}" => depth -= 1,
                _ => {}
            }
        }
        None
    }

    /// The code with these parts replaced. They do not overlap.
    fn edited(&self, mut edits: Vec<(Range<usize>, String)>) -> String {
        edits.sort_by_key(|(part, _)| std::cmp::Reverse(part.start));
        let mut code = self.code.clone();
        for (part, replacement) in edits {
            code.replace_range(part, &replacement);
        }
        code
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(code: &str) -> ShaderSource {
        let load = |_: &str, path: &str| match path {
            "wind" => Some((path.into(), "void  vertex\n() {} // no newline".into())),
            "outer" => Some((path.into(), "#include \"wind\"".into())),
            "loop" => Some((path.into(), "#include \"loop\"\n#include \"loop\"".into())),
            _ => None,
        };
        ShaderSource::new(code, "", &load)
    }

    #[test]
    fn functions_are_found_in_includes_and_not_in_comments() {
        assert!(!source("// void vertex() {}\n/* void vertex() é */ void my_vertex() {}").defines("vertex"));
        assert!(!source("//#include \"wind\"\n#include \"missing\"\n#include \"loop\"\n#include").defines("vertex"));
        let nested = source("#include \"outer\" void light() {}");
        assert!(nested.defines("vertex") && nested.defines("light"));
    }

    #[test]
    fn only_a_plain_sample_can_use_the_atlas() {
        assert!(!source("COLOR = texture( TEXTURE,UV ) * SCREEN_UV.x; // UV").needs_own_texture());
        for code in ["texture(TEXTURE, UV + d)", "COLOR.a = UV.y", "blur(TEXTURE)", "texture(noise, UV)"] {
            assert!(source(code).needs_own_texture(), "{code}");
        }
    }

    #[test]
    fn a_batch_is_transformed_once_whatever_the_render_mode() {
        const INCLUDE: &str = "const bool THRONG_TRANSFORMS = false;";
        let once = source(INCLUDE).for_batches();
        assert_eq!(once, "render_mode skip_vertex_transform; const bool THRONG_TRANSFORMS = true;");
        assert_eq!(source(&once).for_batches(), once);
        for mode in ["render_mode skip_vertex_transform;", "render_mode world_vertex_coords;"] {
            assert_eq!(source(&format!("{mode}{INCLUDE}")).for_batches(), format!("{mode}{INCLUDE}"));
            let adapted = source(mode).adapted(INCLUDE);
            assert!(adapted.contains("= true") && adapted.matches("render_mode").count() == 1, "{adapted}");
        }
    }

    #[test]
    fn the_flash_ends_the_fragment_function() {
        let code = "shader_type canvas_item;\nvoid fragment() { if (a) { b; } /* } */ c; }\nvoid light() {}";
        let adapted = source(code).adapted("INCLUDE").replace('\n', " ");
        assert_eq!(adapted.matches("shader_type").count(), 1);
        assert!(adapted.contains("THRONG_OWN_LIGHT INCLUDE"));
        assert!(adapted.contains("c;  COLOR = throng_flashed(COLOR, throng_packed); } void light"), "{adapted}");
        assert!(source("shader_type canvas_item;").adapted("").contains("void fragment()"));
    }
}
