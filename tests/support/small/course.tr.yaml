title: Küçük bir ders
summary: İki kısa konu.
data:
  crab.csv: {title: At nalı yengeçleri, columns: {weight: Ağırlık (kg)}}
