#!/usr/bin/env bash
# Makes the pictures in docs/images. Run it as: ./dev build && ./dev exec scripts/pictures.sh
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p docs/images

# picture NAME SCENE OPTIONS...
picture() {
  "${SPALL:-build/spall}" run "scenes/showcase/$2.json" --supersample --png "docs/images/$1.jpg" "${@:3}"
}

# strip SCENE FALLING FALLEN OPTIONS...: a structure whole, and at those two steps.
strip() {
  picture "$1" "$1" --steps "$3" --moments "0,$2,$3" --resolution 1680x1200 "${@:4}"
}

picture collapse barn --steps 62 --camera 10.5,3.2,12.5 --look-at 1.2,2.3,0
picture loads barn --steps 8 --resolution 960x540 --camera 11,4.5,14 --look-at 0.8,2.7,0 --loads --explode 0.25
strip barn 62 400 --camera 9,4,16 --look-at 0.8,2,0
strip water-tower 62 150 --camera 9,4,27 --look-at 3.5,6,0
strip brick-wall 20 300 --camera 6,2.6,10.5 --look-at 0,1.1,1
strip chimney 150 300 --camera 7,3,19 --look-at 3,4.6,0

# crash KIND FIRST SECOND LAST CAMERA TARGET
crash() {
  picture "crash-$1" "crash-$1" --steps "$4" --moments "$2,$3,$4" --resolution 1500x900 --camera "$5" --look-at "$6"
}

crash front 3 7 45 5,2.2,-1.2 0,0.7,-2.1
crash offset 5 20 75 5.5,3.2,-1.5 -0.4,0.5,-2.4
crash side 5 25 75 2,3.5,7 -1.8,0.5,-0.5
crash pole 2 8 120 5,2.4,3 0.6,0.7,0
crash rollover 22 50 72 9.5,3,12 9.5,0.8,0
"${SPALL:-build/spall}" run car-through-wall --steps 38 --supersample --camera 5.5,2.2,7 --look-at 0,0.9,1.4 \
  --png docs/images/car-through-wall.jpg

# recipe NAME MOMENTS CAMERA TARGET
recipe() {
  "${SPALL:-build/spall}" run "scenes/recipes/$1.json" --supersample --png "docs/images/recipe-$1.jpg" --moments "$2" \
    --resolution 1200x800 --camera "$3" --look-at "$4"
}

recipe demolition 0,85,150,330 13,9,29 0,6.5,0
recipe wrecking-ball 0,185,235,420 24,7,19 6,6,3
recipe bullet 0,58,85,300 1.1,1.6,2.4 0,1.3,0
recipe earthquake 0,230,330,540 9,6,14 0,3.5,0
recipe statue 0,130,205,360 1.5,2.3,5.5 0,1.75,0
