format: 1
id: starter
title: My course
summary: A first lesson, to edit or replace.
language: en
public: false # true lets anybody read the lessons without an account

lessons: [breaks] # one folder each, in order

data:
  warpbreaks.csv:
    title: Breaks in yarn during weaving
    credit: L. H. C. Tippett, Technological Applications of Statistics (1950), by way of R's datasets package.
    columns: {breaks: Breaks on one loom, tension: Tension, wool: Wool}
