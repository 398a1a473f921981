id: stopping
title: Stopping / braking
lessons: [cars, hidden]
drafts: [hidden]
data:
  cars.csv:
    credit: The first 12 rows of R's cars (Ezekiel, 1930). The column road is made up.
    factors: {road: [wet, dry]}
