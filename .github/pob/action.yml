name: Path of Building
description: Clones both of its makers' repositories to the places where the server looks first.

inputs:
  poe1:
    description: A branch or tag of PathOfBuilding
    required: true
  poe2:
    description: A branch or tag of PathOfBuilding-PoE2
    required: true

runs:
  using: composite
  steps:
    - shell: bash
      env:
        POE1: ${{ inputs.poe1 }}
        POE2: ${{ inputs.poe2 }}
      run: |
        git clone --depth 1 --branch "$POE1" https://github.com/PathOfBuildingCommunity/PathOfBuilding ~/PathOfBuilding
        git clone --depth 1 --branch "$POE2" https://github.com/PathOfBuildingCommunity/PathOfBuilding-PoE2 ~/PathOfBuilding-PoE2
