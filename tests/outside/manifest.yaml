version: 1
plugins:
  all-top:
    module: tests.outside.plugins
    hooks: [clothing_labels]
    settings: {label: 4}
  shifted:
    module: tests.outside.plugins
    hooks: [fit]
  undressing:
    module: tests.outside.plugins
    hooks: [warp_layout]
  silent:
    module: tests.outside.plugins
    hooks: [face]
  absent:
    module: tests.outside.no_such_module
    hooks: [joints]
  invert:
    module: tests.outside.plugins
    hooks: [operations]
  in-a-crop: {module: tests.outside.mistakes, hooks: [joints]}
  noisy: {module: tests.outside.mistakes, hooks: [refine_face]}
  meddling: {module: tests.outside.mistakes, hooks: [complete_colours]}
  from-0-to-1: {module: tests.outside.mistakes, hooks: [matte]}
  crash: {module: tests.outside.mistakes, hooks: [operations]}
  torn: {module: tests.outside.torn, hooks: [warp_layout]}
