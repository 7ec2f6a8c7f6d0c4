"""The built-in plugins. `plugin_manifest.yaml` lists them."""
