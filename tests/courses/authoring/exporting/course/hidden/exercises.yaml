exercises:
  - {id: secret, prompt: A secret question, number: {value: 42}}
