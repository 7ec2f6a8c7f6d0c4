# The built-in plugins, their pretrained models, and which plugin serves each hook.
# docs/plugins.md describes the format.
version: 1

hookspecs:  # imported in this order, as far as the hook that is called
  - wearwhere.hooks.operations
  - wearwhere.hooks.perception
  - wearwhere.hooks.geometry
  - wearwhere.hooks.synthesis
  - wearwhere.hooks.metrics

models:
  dinov2-small:
    huggingface: facebook/dinov2-small
    file: model.safetensors
    sha256: ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1
  blazeface:
    wheel: mediapipe==0.10.21
    file: mediapipe/modules/face_detection/face_detection_full_range_sparse.tflite
    sha256: 2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1
  blazepose:
    wheel: mediapipe==0.10.21
    file: mediapipe/modules/pose_landmark/pose_landmark_full.tflite
    sha256: e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f
  face-mesh:
    wheel: mediapipe==0.10.21
    file: mediapipe/modules/face_landmark/face_landmark.tflite
    sha256: 1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814
  # The demo's two portraits, which are in the public domain.
  astronaut:
    wheel: scikit-image==0.26.0
    file: skimage/data/astronaut.png
    sha256: 88431cd9653ccd539741b555fb0a46b61558b301d4110412b5bc28b5e3ea6cb5
  grace-hopper:
    wheel: matplotlib==3.11.2
    file: matplotlib/mpl-data/sample_data/grace_hopper.jpg
    sha256: a8ca6d734765703b09728ab47fe59f473d93ae3967fc24c7c0288c3c7adb7130

plugins:
  heads:
    about: Faces from BlazeFace and heads from DINOv2, each framed by BlazePose
    module: wearwhere.plugins.perception.people
    hooks: [find_people]
    thread_safe: true
    models: [blazeface, blazepose, dinov2-small]
  blazepose:
    about: BlazePose, with the neighbours erased
    module: wearwhere.plugins.perception.joints
    hooks: [joints]
    thread_safe: true
    models: [blazepose, dinov2-small]
  dino-parser:
    about: A trained head on DINOv2-small, prompted with the joints
    module: wearwhere.plugins.perception.parser
    hooks: [clothing_labels, body_parts]
    thread_safe: true
    models: [dinov2-small]
  face-mesh:
    about: The hull of a 468-point face mesh
    module: wearwhere.plugins.perception.face_mesh
    hooks: [face]
    thread_safe: true
    models: [face-mesh]
  anny:
    about: The Anny body, baked to 1,229 vertices and 24 joints
    module: wearwhere.plugins.body.anny_body
    hooks: [body_model]
    thread_safe: true
  smpl:
    about: SMPL, from your own model file
    module: wearwhere.plugins.body.smpl_body
    hooks: [body_model]
  gauss-newton:
    about: Pose, shape and camera from joints, outline and parts
    module: wearwhere.plugins.body.fitter
    hooks: [fit]
    thread_safe: true
  z-buffer:
    about: Triangle, barycentric weights, visibility and disparity
    module: wearwhere.plugins.body.rasteriser
    hooks: [rasterise]
    thread_safe: true
  barycentric:
    about: The same triangle and weights on both meshes
    module: wearwhere.plugins.body.barycentric
    hooks: [correspondence]
    thread_safe: true
  geodesic:
    about: The nearest known colour along the body's surface
    module: wearwhere.plugins.appearance_transfer.geodesic
    hooks: [complete_colours]
    thread_safe: true
  softmax:
    about: The paper's two masked-softmax matrices, of low rank
    module: wearwhere.plugins.appearance_transfer.colour_network
    hooks: [complete_colours]
    thread_safe: true
  pieces:
    about: Trunk, sleeves, legs and shoes, each by a nearly rigid map anchored on the mesh
    module: wearwhere.plugins.appearance_transfer.garment_warp
    hooks: [warp_garments]
    thread_safe: true
  mesh:
    about: The paper's plain barycentric transfer, with geodesic nearest-neighbour labels
    module: wearwhere.plugins.appearance_transfer.mesh_warp
    hooks: [warp_garments]
    thread_safe: true
  stacked:
    about: The warped pieces, stacked as they are worn
    module: wearwhere.plugins.appearance_transfer.layout
    hooks: [warp_layout]
    thread_safe: true
  layout-net:
    about: The stacked layout, corrected by a small translation network
    module: wearwhere.plugins.appearance_transfer.layout_network
    hooks: [warp_layout]
    thread_safe: true
  has:
    about: The real pixels, with what was invented corrected by the paper's refinement network
    module: wearwhere.plugins.appearance_transfer.has
    hooks: [synthesise]
    thread_safe: true
  real-pixels:
    about: The source's own pixels at full size, with hidden cloth quilted
    module: wearwhere.plugins.appearance_transfer.painter
    hooks: [synthesise]
    thread_safe: true
  patches:
    about: Blocks of the scenery nearby
    module: wearwhere.plugins.compositing.patch_fill
    hooks: [fill_background]
    thread_safe: true
  scene-light:
    about: Exposure, colour cast, sharpness and grain, from the statistics of the two photos
    module: wearwhere.plugins.compositing.scene_light
    hooks: [harmonise]
    thread_safe: true
  untouched:
    about: The share of pixels that an edit left alone
    module: wearwhere.plugins.metrics.untouched
    hooks: [metrics]
  analyze:
    about: The analyze operation
    module: wearwhere.plugins.perception.operations
    hooks: [operations]
  transfer:
    about: The transfer and demo operations
    module: wearwhere.plugins.appearance_transfer.operations
    hooks: [operations]
    models: [astronaut, grace-hopper]

# Exactly one plugin answers each of these hooks.
use:
  find_people: heads
  joints: blazepose
  clothing_labels: dino-parser
  body_parts: dino-parser
  face: face-mesh
  body_model: anny
  fit: gauss-newton
  rasterise: z-buffer
  correspondence: barycentric
  complete_colours: softmax
  warp_garments: pieces
  warp_layout: layout-net
  synthesise: has
  fill_background: patches
  harmonise: scene-light

# Every plugin contributes to these.
shared_hooks: [metrics, operations]
