exercises:
  rate-ratio:
    title: Hız oranı
    prompt: Her kilogram ortalamayı kaç ile çarpar?
