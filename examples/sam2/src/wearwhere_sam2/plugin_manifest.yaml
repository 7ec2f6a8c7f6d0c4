version: 1
api: 1
models:
  sam2:
    huggingface: facebook/sam2.1-hiera-tiny
    file: model.safetensors
    sha256: 48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7
  sam2-config:
    huggingface: facebook/sam2.1-hiera-tiny
    file: config.json
    sha256: 860aff9751b139d83a4ad7df1e5535416fded533e0ead02625edbefcb9953cce
plugins:
  sam2:
    about: Slower, finer person masks from SAM 2.1
    module: wearwhere_sam2.plugin
    hooks: [clothing_labels]
    models: [sam2, sam2-config, dinov2-small]
    settings: {parser: dino-parser}
