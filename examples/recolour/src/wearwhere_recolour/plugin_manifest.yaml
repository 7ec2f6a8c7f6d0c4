version: 1
api: 1
plugins:
  recolour:
    about: The recolour operation
    module: wearwhere_recolour.plugin
    hooks: [operations]
