# The built-in plugins, their pretrained models, and which plugin serves each hook.
# docs/plugins.md describes the format.
version: 1
api: 1

hookspecs:  # imported in this order, as far as the hook that is called
  - wearwhere.hooks.operations
  - wearwhere.hooks.perception
  - wearwhere.hooks.geometry
  - wearwhere.hooks.synthesis
  - wearwhere.hooks.metrics

contracts: [wearwhere.hooks.contracts]  # for `plugins check`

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
  # Only for metrics.
  vgg16:
    huggingface: timm/vgg16.tv_in1k
    file: model.safetensors
    sha256: 57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8
  resnet18:
    huggingface: timm/resnet18.a1_in1k
    file: model.safetensors
    sha256: 80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612
  inception-v3:
    huggingface: timm/inception_v3.tv_in1k
    file: model.safetensors
    sha256: 9c452c63a67fd03a38a78c401ba12d4be0e926df63c93403de3a29f6df20fefb
  detr:
    huggingface: facebook/detr-resnet-50
    file: model.safetensors
    sha256: 830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81
  detr-config:
    huggingface: facebook/detr-resnet-50
    file: config.json
    sha256: e7bcf3992363f27717a863f14b193140ad2e41d4338ee012730e58a92cae17e6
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
  dino-descriptor:
    about: DINOv2-small's mean token
    module: wearwhere.plugins.perception.descriptor
    hooks: [describe]
    thread_safe: true
    models: [dinov2-small]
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
  keypoint-poser:
    about: The same solver on keypoints alone, tried from several sides
    module: wearwhere.plugins.body.poser
    hooks: [pose_body]
    thread_safe: true
  egn:
    about: The paper's EGN and EGN′, as a mixture for the place and a flow for the pose
    module: wearwhere.plugins.person_insertion.egn
    hooks: [placement]
    thread_safe: true
  beside:
    about: A neighbour's pose and size, a step to one side
    module: wearwhere.plugins.person_insertion.beside
    hooks: [placement]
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
  narrows:
    about: Two shoes that touch, parted where their outline is narrowest
    module: wearwhere.plugins.appearance_transfer.shoe_rules
    hooks: [part_feet]
    thread_safe: true
  shoe-net:
    about: A small network that has seen one shoe stand before another
    module: wearwhere.plugins.appearance_transfer.shoe_network
    hooks: [part_feet]
    thread_safe: true
  nearest-worn:
    about: The other side's label, or the nearest that can be worn there
    module: wearwhere.plugins.appearance_transfer.beneath_rules
    hooks: [complete_labels]
    thread_safe: true
  beneath-net:
    about: A small network that continues necklines, openings and hems
    module: wearwhere.plugins.appearance_transfer.beneath_network
    hooks: [complete_labels]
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
    hooks: [lay_pixels, synthesise]
    thread_safe: true
  mcrn:
    about: The paper's SPADE renderer, under the real pixels
    module: wearwhere.plugins.person_insertion.mcrn
    hooks: [render_person, synthesise]
    thread_safe: true
  warped:
    about: The real pixels, with quilted cloth and plain colours for the rest
    module: wearwhere.plugins.person_insertion.warped
    hooks: [render_person]
    thread_safe: true
  frn:
    about: The paper's face refiner, for tone, sharpness and seams
    module: wearwhere.plugins.person_insertion.frn
    hooks: [refine_face]
    thread_safe: true
  real-face:
    about: The photographed face, aligned and feathered in
    module: wearwhere.plugins.person_insertion.real_face
    hooks: [refine_face]
    thread_safe: true
  edge-net:
    about: A small network along the outline, at every size up to the photo's
    module: wearwhere.plugins.compositing.edge_network
    hooks: [matte]
    thread_safe: true
  detail-net:
    about: A small network that keeps edges and weave crisp
    module: wearwhere.plugins.compositing.detail_network
    hooks: [enlarge]
    thread_safe: true
  bicubic:
    about: Interpolation and an unsharp mask
    module: wearwhere.plugins.compositing.bicubic
    hooks: [enlarge]
    thread_safe: true
  colour-line:
    about: Where each edge pixel's colour lies between the two sides'
    module: wearwhere.plugins.compositing.colour_line
    hooks: [matte]
    thread_safe: true
  light-net:
    about: A learned colour transform, then the scene's light on skin, its blur and its grain
    module: wearwhere.plugins.compositing.light_network
    hooks: [harmonise_person]
    thread_safe: true
  own-light:
    about: The person's own colours, with the scene's blur and grain
    module: wearwhere.plugins.compositing.own_light
    hooks: [harmonise_person]
    thread_safe: true
  contact:
    about: A soft pool on the ground, darkest under the soles
    module: wearwhere.plugins.compositing.contact_shadow
    hooks: [shadow]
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
  similarity:
    about: SSIM and LPIPS
    module: wearwhere.plugins.metrics.similarity
    hooks: [metrics]
    models: [vgg16]
  recognition:
    about: Inception Score, and a person detector's score
    module: wearwhere.plugins.metrics.recognition
    hooks: [metrics]
    models: [inception-v3, detr, detr-config]
  body-overlap:
    about: DPBS and DPIS, on our part maps
    module: wearwhere.plugins.metrics.body_overlap
    hooks: [metrics]
  analyze:
    about: The analyze and labels operations
    module: wearwhere.plugins.perception.operations
    hooks: [operations]
  transfer:
    about: The transfer and demo operations
    module: wearwhere.plugins.appearance_transfer.operations
    hooks: [operations]
    models: [astronaut, grace-hopper]
  insert:
    about: The insert, repose and draw operations
    module: wearwhere.plugins.person_insertion.operations
    hooks: [operations]

# Exactly one plugin answers each of these hooks.
use:
  find_people: heads
  joints: blazepose
  clothing_labels: dino-parser
  body_parts: dino-parser
  face: face-mesh
  describe: dino-descriptor
  body_model: anny
  fit: gauss-newton
  pose_body: keypoint-poser
  placement: egn
  rasterise: z-buffer
  correspondence: barycentric
  complete_colours: softmax
  part_feet: shoe-net
  complete_labels: beneath-net
  warp_garments: pieces
  warp_layout: layout-net
  lay_pixels: real-pixels
  synthesise: has
  render_person: mcrn
  refine_face: frn
  matte: edge-net
  enlarge: detail-net
  fill_background: patches
  harmonise: scene-light
  harmonise_person: light-net
  shadow: contact

# Every plugin contributes to these.
shared_hooks: [metrics, operations]
