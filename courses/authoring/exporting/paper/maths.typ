// Typesets the MathML nodes of markup_tree.py.

#let accents = (
  "^": "\u{302}", "ˆ": "\u{302}", "~": "\u{303}", "˜": "\u{303}", "˙": "\u{307}", "¨": "\u{308}", "ˇ": "\u{30C}",
  "˘": "\u{306}", "´": "\u{301}", "`": "\u{300}", "→": "\u{20D7}", "ˉ": "\u{304}", "¯": "\u{304}",
)
#let bars = ("‾", "_", "\u{305}", "\u{332}")
#let get-attribute(node, name) = node.attributes.at(name, default: none)
#let is-stretchy(node) = (
  node.tag == "mo" and node.text in ("", "(", ")", "[", "]", "{", "}", "|", "‖", "∣", "∥", "⟨", "⟩", "⌊", "⌋", "⌈", "⌉")
    and get-attribute(node, "stretchy") != "false"
)

#let render-token(node) = {
  if node.text == "" { return [] }
  if node.tag == "mtext" { return text(node.text) }
  if node.tag == "mn" { return math.upright(node.text) }
  if node.text.codepoints().len() > 1 { return math.op(node.text) }
  let glyph = [#symbol(node.text)]
  if node.tag == "mi" and get-attribute(node, "mathvariant") == "normal" { math.upright(glyph) } else { glyph }
}

#let render-math(node) = {
  if "text" in node { return render-token(node) }
  if node.tag == "mspace" { return h(node.width * 1em) }
  if node.tag == "mtable" {
    let rows = node.children.map(row => row.children.map(cell => {
      let classes = cell.attributes.at("class", default: ())
      let body = render-math(cell)
      if get-attribute(node, "displaystyle") == "true" { body = math.display(body) }
      // An alignment point after a cell's content aligns it to the right.
      if "align-right" in classes { $#body &$ } else if "align-left" in classes { $& #body$ } else { body }
    }))
    return math.mat(delim: none, row-gap: 0.4em, ..rows)
  }
  let (tag, parts) = (node.tag, node.children.map(render-math))
  let mark = if parts.len() == 2 { node.children.last().at("text", default: none) }
  if tag == "mfrac" {
    if get-attribute(node, "linethickness") in ("0", "0em", "0px") { math.vec(delim: none, ..parts) }
    else { math.frac(..parts) }
  } else if tag == "msqrt" { math.sqrt(parts.sum(default: [])) }
  else if tag == "mroot" { math.root(parts.at(1), parts.at(0)) }
  else if tag == "msub" { math.attach(math.scripts(parts.at(0)), b: parts.at(1)) }
  else if tag == "msup" { math.attach(math.scripts(parts.at(0)), t: parts.at(1)) }
  else if tag == "msubsup" { math.attach(math.scripts(parts.at(0)), b: parts.at(1), t: parts.at(2)) }
  else if tag == "mmultiscripts" {
    let split = node.children.position(child => child.tag == "mprescripts")
    let (after, before) = if split == none { (parts.slice(1), ()) } else { (parts.slice(1, split), parts.slice(split + 1)) }
    math.attach(parts.at(0), ..(("br", "tr").zip(after) + ("bl", "tl").zip(before)).to-dict())
  } else if tag == "mover" {
    if mark in bars { math.overline(parts.at(0)) }
    else if mark == "⏞" { math.limits(math.overbrace(parts.at(0))) }
    else if mark != none and (mark in accents or mark.match(regex("^\p{M}$")) != none) {
      math.accent(parts.at(0), accents.at(mark, default: mark))
    } else { math.attach(math.limits(parts.at(0), inline: get-attribute(node.children.first(), "largeop") == none), t: parts.at(1)) }
  } else if tag == "munder" {
    if mark in bars { math.underline(parts.at(0)) }
    else if mark == "⏟" { math.limits(math.underbrace(parts.at(0))) }
    else { math.attach(math.limits(parts.at(0), inline: node.children.first().tag != "mo"), b: parts.at(1)) }
  } else if tag == "munderover" { math.attach(math.limits(parts.at(0), inline: false), b: parts.at(1), t: parts.at(2)) }
  else if tag == "mphantom" { hide(parts.sum(default: [])) }
  else if parts.len() > 1 and is-stretchy(node.children.first()) and is-stretchy(node.children.last()) {
    math.lr(parts.sum())
  } else { parts.sum(default: []) }
}
