# The queries share no word with their memories, so only a working model passes.
name: minilm
recall:
  - name: meaning
    retriever: faiss
    embedder: Xenova/all-MiniLM-L6-v2
    k: 1
    memories:
      - {id: pet, text: Owns two kittens}
      - {id: drink, text: Orders green tea with lunch}
      - {id: work, text: Repairs bicycles for a living}
    queries:
      - {text: Any cats, top: pet}
      - {text: Favourite beverage, top: drink}
      - {text: Bike mechanic, top: work}
