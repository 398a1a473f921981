// Lays out the document that documents.py builds. All its text is data.
#import "markup.typ": faint, render

#let data = json("document.json")
#let fonts = ("Libertinus Serif", "Noto Sans Thai Looped")
#let side-margin = 2cm
#let questions = data.questions.map(render)

#set document(title: data.title, date: none)
#set text(font: fonts, size: if data.is_key { 10pt } else { 11pt }, lang: data.language, hyphenate: false)
#set par(leading: if data.language == "th" { 0.85em } else { 0.65em })
#set block(spacing: 0.95em)
#set page(paper: data.page_size, margin: (x: side-margin, top: 2cm, bottom: 2.2cm))
#show raw: set text(font: ("DejaVu Sans Mono", ..fonts))
#show math.equation: set text(font: ("New Computer Modern Math", ..fonts))
#show heading: set text(size: 12pt)

#let render-field(label, value) = [#label #box(width: 1fr, stroke: (bottom: faint), inset: (x: 0.3em, bottom: 0.25em), strong(value))]

#let render-item(item) = {
  block(above: 1.6em, sticky: true, grid(
    columns: (1fr, auto),
    column-gutter: 1em,
    align: horizon,
    heading(outlined: false, bookmarked: false, item.heading),
    text(0.9em, item.points),
  ))
  for note in item.notes { block(sticky: true, text(0.88em, note)) }
  questions.at(item.question)
}

// Narrow tables are printed as several blocks of numbered rows, side by side.
#let render-data(data-table) = {
  block(above: 1.6em, sticky: true, heading(outlined: false, bookmarked: false, data-table.heading))
  for note in data-table.notes { block(sticky: true, text(0.88em, note)) }
  // Each column is one text with a line for each row: a table cell for each value costs far more time and memory.
  // Fixed edges give every line the same height in any script.
  set text(8.5pt, top-edge: 0.8em, bottom-edge: -0.2em)
  set par(leading: 0.3em)
  let numbered-rows = data-table.rows.enumerate(start: 1).map(((number, row)) => (str(number), ..row))
  let render-rows(rows) = {
    let (numbers, ..columns) = array.zip(..rows).map(column => column.join("\n"))
    grid(
      columns: columns.len() + 1,
      align: right,
      stroke: (_, y) => if y == 0 { (bottom: faint) },
      inset: (x: 0.4em, y: 0.25em),
      [], ..data-table.header.map(strong),
      text(fill: luma(110), style: "italic", numbers), ..columns,
    )
  }
  context {
    let (gap, line-width) = (0.7cm, page.width - 2 * side-margin)
    let width = measure(render-rows(numbered-rows)).width + 1pt
    let column-count = calc.max(1, calc.floor((line-width + gap) / (width + gap)))
    let row-count = calc.clamp(calc.ceil(numbered-rows.len() / column-count), 5, 50)
    for group in numbered-rows.chunks(row-count).chunks(column-count) {
      let blocks = stack(dir: ltr, spacing: gap, ..group.map(rows => block(width: width, render-rows(rows))))
      block(breakable: false, if width <= line-width { blocks } else { scale(line-width / width * 100%, reflow: true, blocks) })
    }
  }
}

#let render-keys(paper) = {
  let title = (paper.code, paper.name, paper.student_id).filter(part => part != "").join(" · ")
  block(above: 2.5em, sticky: true, width: 100%, fill: luma(230), inset: 0.6em, heading(title))
  paper.items.map(render-item).join()
}

#let render-paper(paper) = page(
  footer: context text(9pt)[#strong(paper.code) #h(1em) #paper.name #h(1fr) #counter(page).display()],
  {
    counter(page).update(1)
    let title = [#data.course \ #text(16pt, strong(data.title))]
    grid(columns: (1fr, auto), column-gutter: 1em, title, box(stroke: 0.8pt, inset: 0.6em, heading(paper.code)))
    v(0.8em)
    let fields = (render-field(data.labels.name, paper.name), render-field(data.labels.student_id, paper.student_id))
    grid(columns: (3fr, 2fr), column-gutter: 1.5em, ..fields)
    paper.items.map(render-item).join()
    paper.tables.map(render-data).join()
  },
)

#if data.is_key {
  set page(header: text(9pt)[#strong(data.labels.keys) #h(1fr) #data.title], numbering: "1")
  data.papers.map(render-keys).join()
} else {
  // Each paper starts on a new sheet when both sides are printed.
  data.papers.map(render-paper).join(pagebreak(weak: true, to: "odd"))
}
