# Web navigation. Show a victory sign to arm, then gesture with the same hand.
arming: {wake_pose: victory, armed_s: 30}

gestures:
  swipe_left: alt+left    # back
  swipe_right: alt+right  # forward
  swipe_up: page_up
  swipe_down: page_down
  expand: ctrl+=          # zoom in
  pinch: ctrl+minus       # zoom out
  swipe_plus: super+up    # maximise, in GNOME
  swipe_v: super+h        # minimise, in GNOME
