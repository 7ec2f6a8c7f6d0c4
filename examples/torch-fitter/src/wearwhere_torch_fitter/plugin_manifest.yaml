version: 1
api: 1
plugins:
  torch-fitter:
    about: A body fitter in PyTorch, with a loss to edit
    module: wearwhere_torch_fitter.plugin
    hooks: [fit]
    settings: {steps: 150}
