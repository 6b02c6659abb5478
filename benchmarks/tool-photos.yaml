# Model-written procedures for the five kinds of tool in ../shared/data/tool-photos.
- name: pilot and screw
  steps: [drill, screwdriver]
  scenarios:
    - A small brass catch goes on an oak lid that has no holes yet. Its soft, slotted fixings must be turned home by hand.
    - A ceramic name plate goes on a hardwood gate with no holes. Its slotted fixings must be only finger-tight.
  distractors: [hammer, pliers, hard hat]
- name: nail a batten
  steps: [hammer]
  scenarios:
    - A loose pine floorboard in the hall needs four more nails.
    - A picture hook comes with one thin pin, for a plaster wall.
  distractors: [drill, pliers, screwdriver, hard hat]
- name: twist a wire
  steps: [pliers]
  scenarios:
    - Two ends of stiff fence wire have to be gripped and twisted tight.
    - The legs of a split pin have to be bent apart.
  distractors: [drill, hammer, screwdriver, hard hat]
- name: nail on a building site
  steps: [hard hat, hammer]
  scenarios:
    - You arrive bareheaded on a site where a crane is lifting, to nail up some formwork.
    - Roofers are working above the wall where you, bareheaded, have to nail on a batten.
  distractors: [drill, pliers, screwdriver]
