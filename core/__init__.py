"""What every other package uses: errors, settings files, frames, safe writes, hashing and the registry."""
