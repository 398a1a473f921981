format: 1
id: small
title: A small course
summary: Two short lessons.
language: en
public: true
lessons: [poisson, challenger]
drafts: [draft]
data:
  crab.csv:
    title: Horseshoe crabs
    credit: H. Jane Brockmann, Ethology 102 (1996), 1–21.
    columns: {sat: Satellite males, weight: Weight (kg)}
  challenger.csv:
    title: Space shuttle O-rings
    credit: Dalal, Fowlkes and Hoadley, Journal of the American Statistical Association 84 (1989), 945–957.
