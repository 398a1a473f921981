// Typesets the HTML nodes of markup_tree.py.
#import "maths.typ": render-math

#let faint = 0.4pt + luma(150)
#let alignments = (left: left, center: center, right: right)

// Scales down what is wider than the line, since paper cannot scroll.
#let fit-width(body) = layout(size => {
  let width = measure(body).width
  if width <= size.width { body } else { scale(size.width / width * 100%, reflow: true, box(width: width, body)) }
})

#let render-image(node) = box(layout(size => {
  let picture = image.with(read(node.file, encoding: none), alt: node.alt)
  let natural = measure(picture())
  // Typst takes a pixel for a point, and a screen for three quarters of one.
  picture(width: natural.width * calc.min(0.75, size.width / natural.width, 7.5cm / natural.height))
}))

#let render-table(node, render) = {
  let render-row(row) = row.map(cell => table.cell(colspan: cell.span, align: alignments.at(cell.align), render(cell.body)))
  let body = table(
    columns: node.column_count,
    stroke: faint,
    inset: (x: 0.55em, y: 0.4em),
    ..if node.header != () { (table.header(..node.header.map(render-row).flatten()),) },
    ..node.rows.map(render-row).flatten(),
  )
  // A scaled table cannot break between pages, so a long one wraps its cells instead.
  if node.rows.len() > 30 { body } else { block(breakable: false, fit-width(body)) }
}

#let render(node) = {
  if type(node) == str { return node }
  let tag = node.tag
  if tag == "math" {
    let body = render-math(node)
    return if node.is_block { align(center, fit-width(math.equation(block: true, body))) } else { math.equation(body) }
  }
  if tag == "code" { return raw(node.text) }
  if tag == "pre" { return block(sticky: true, inset: (left: 0.6em), stroke: (left: faint), text(0.95em, raw(node.text, block: true))) }
  if tag == "img" { return render-image(node) }
  if tag == "table" { return render-table(node, render) }
  // The facts above and below a model's table are set as running text.
  if tag == "dl" { return block(text(0.92em, node.children.map(fact => box(fact.children.map(render).join())).join(h(1.5em, weak: true)))) }
  let children = node.children.map(render)
  let body = [#children.join()]
  if tag == "ul" { list(..children) }
  else if tag == "ol" { enum(tight: false, spacing: 1.3em, start: int(node.attributes.at("start", default: 1)), ..children) }
  else if tag == "answer-options" {
    let size = 0.9em
    let marker = box(width: size, height: size, baseline: 15%, stroke: 0.6pt, radius: if "multiple" in node.attributes { 0pt } else { size })
    let options = enum(numbering: number => [#marker #h(0.2em) #numbering("A.", number)], tight: false, spacing: 0.8em, ..children)
    layout(size => block(breakable: measure(options, width: size.width).height > 12cm, options))
  } else if tag == "answer-box" {
    box(inset: (x: 0.2em), baseline: 30%, block(width: 3.6cm, height: 2em, stroke: 0.6pt, place(dx: 2pt, dy: 2pt, text(0.7em, body))))
  } else if tag == "answer-space" {
    block(width: 100%, height: int(node.attributes.lines) * 0.85cm, stroke: faint, breakable: false, sticky: "working" in node.attributes)
  } else if tag == "p" { block(sticky: true, body) }
  else if tag == "div" { block(body) }
  else if tag == "dt" { body + ": " }
  else if tag == "figure" { block(breakable: node.children.any(child => "rows" in child), body) }
  else if tag == "figcaption" { block(text(0.9em, body)) }
  else if tag == "blockquote" { pad(left: 1.5em, body) }
  else if tag in ("strong", "th", "h1", "h2", "h3", "h4", "h5", "h6") {
    if tag.starts-with("h") { block(sticky: true, strong(body)) } else { strong(body) }
  } else if tag == "em" { emph(body) }
  else if tag == "s" { strike(body) }
  else if tag == "sub" { sub(body) }
  else if tag == "sup" { super(body) }
  else if tag == "small" { text(0.88em, fill: luma(70), body) }
  else if tag == "mark" { highlight(fill: luma(220), body) }
  else if tag == "br" { linebreak() }
  else if tag == "hr" { line(length: 100%, stroke: faint) }
  else if "url" in node { [#body (#node.url)] }
  else { body }
}
