# Model-written procedures; they have not been checked by tradespeople.

- name: ease a sticking edge
  trade: Woodwork
  ordered: false
  steps: [[hand plane]]
  scenarios:
    - instruction: A solid pine door has swollen and binds along one long edge. It is off its hinges, held firm and marked; take an even two millimetres off that edge in fine shavings.
      setting: A hallway with a door laid on its side.
    - instruction: The solid oak side of a drawer stands slightly too tall and jams in its opening. It is already held firm and marked; bring its whole top edge down, straight and true, in fine shavings.
      setting: A furniture restorer's workshop.
  distractors:
    look: [clothes iron]
    function: [peeler, grater]
    trade: [coping saw, phillips screwdriver, cordless drill]

- name: shape a tight curve
  trade: Woodwork
  ordered: false
  steps: [[coping saw]]
  scenarios:
    - instruction: The outline of a rabbit, full of tight curves, is drawn on thin plywood that is already held firm. Free the shape from the sheet; rough edges are fine for now.
      setting: A toymaker's bench.
    - instruction: A pine skirting board is held firm, with the curly profile of its neighbour already traced on one end. Remove the waste in one piece along that winding line, leaving any fine fitting for later.
      setting: A living room getting new trim.
  distractors:
    look: [hand saw]
    function: [pipe cutter, axe]
    trade: [claw hammer, try square, wooden mallet, spirit level]

- name: lever up spiked timber
  trade: Woodwork
  ordered: false
  steps: [[crowbar]]
  scenarios:
    - instruction: Heavy joists are held to a beam by 150 mm spikes, sunk flush. Prise them apart with plenty of leverage so that they can be reused at full length; the gaps are already wide enough to get a purchase.
      setting: A barn being taken down for salvage.
    - instruction: The thick lid of a machinery crate is held by long spikes, sunk flush, and has a gap along one edge. Force it off in one piece; it will take far more leverage than anything used one-handed gives.
      setting: A factory loading bay.
  distractors:
    look: [tire lever, hex key]
    trade: [c clamp, pencil, cordless drill, bench vise, sanding block]

- name: chop a mortise
  trade: Woodwork
  ordered: false
  steps: [[wood chisel, wooden mallet]]
  scenarios:
    - instruction: A blind rectangular mortise is marked on an oak leg that is held firm. Chop it out from the solid in the traditional way, with no boring and no steel striking face.
      setting: A furniture maker's shop.
    - instruction: A deep, straight-sided recess for a lock keep is marked on a hard oak door post. Chop it out with crisp corners, with no boring and no steel striking face.
      setting: The doorway of an old cottage.
  distractors:
    look: [metal file, phillips screwdriver, putty knife]
    trade: [hand saw, coping saw, crowbar]

- name: crosscut a loose plank
  trade: Woodwork
  ordered: true
  steps: [[c clamp], [hand saw]]
  scenarios:
    - instruction: A wide pine plank, already marked, slides about on the trestle and nobody is there to hold it. Secure it, then take off the end along the straight line.
      setting: A garden where raised beds are being built.
    - instruction: A marked sheet of thick plywood must be divided along a straight metre-long line. It shifts on the table at every stroke, so it has to be fixed down before you start.
      setting: A garage with a folding table.
  distractors:
    look: [pipe cutter]
    function: [utility knife, pruning shears]
    trade: [wooden mallet, phillips screwdriver, flat screwdriver]

- name: change slotted fixings for cross-heads
  trade: Woodwork
  ordered: true
  steps: [[flat screwdriver], [phillips screwdriver]]
  scenarios:
    - instruction: A cupboard hinge is held by old slotted fixings. Replace it with an identical hinge that comes with cross-head fixings, reusing the same holes.
      setting: A kitchen being freshened up.
    - instruction: The brass plate on a front door has slotted fasteners, and its replacement has cross-recessed ones that suit the same holes. Make the swap.
      setting: The porch of a terraced house.
  distractors:
    look: [metal file, soldering iron]
    function: [adjustable wrench]
    trade: [crowbar, coping saw, c clamp, sanding block]

- name: pierce an enclosed opening
  trade: Woodwork
  ordered: true
  steps: [[cordless drill], [coping saw]]
  scenarios:
    - instruction: A heart-shaped opening is drawn in the middle of a thin, narrow chair slat that is held firm. Remove it without breaking through from any edge; smoothing comes later.
      setting: A country chairmaker's shop.
    - instruction: A letter O, already shaped on the outside from thin plywood and held firm, still has a solid centre. Take out the marked middle while keeping the ring unbroken; rough edges are fine.
      setting: A sign maker's studio.
  distractors:
    look: [hand saw]
    function: [phillips screwdriver, tin snips]
    trade: [claw hammer, crowbar, wooden mallet]

- name: pilot and drive a delicate fixing
  trade: Woodwork
  ordered: true
  steps: [[cordless drill], [phillips screwdriver]]
  scenarios:
    - instruction: A brass hook must go on a hard oak rail that splits easily; the spots are marked but there are no holes yet. Its soft cross-head fixings have to be driven by feel, without power.
      setting: A cloakroom.
    - instruction: Fit a small catch to a beech box at the marked points, where the timber is still solid and would split if forced. The tiny cross-head fasteners snap under power and must be turned by feel.
      setting: A box maker's bench.
  distractors:
    look: [heat gun, wood chisel]
    function: [hex key]
    trade: [staple gun, coping saw, crowbar]

- name: glue up a panel
  trade: Woodwork
  ordered: true
  steps: [[c clamp], [hand plane], [sanding block]]
  scenarios:
    - instruction: Two narrow oak strips with true, freshly glued faces must set under pressure into one rail. The millimetre step at the joint then has to be shaved away, and the surface left silky with fine abrasive.
      setting: A cabinet shop.
    - instruction: A solid lipping has just been glued to a narrow shelf and will not stay tight by itself. Once it has set, its two-millimetre overhang must come off in long shavings and the edge be given a fine abraded finish for oiling.
      setting: A fitted-furniture workshop.
  distractors:
    look: [clothes iron, scrubbing brush]
    function: [angle grinder]
    trade: [hand saw, cordless drill, tape measure]

- name: trim a board at a right angle
  trade: Woodwork
  ordered: true
  steps: [[try square, pencil], [hand saw]]
  scenarios:
    - instruction: A wide pine board is held firm, with a nick on one edge showing the finished length. It must be shortened there to an erasable guide line at exactly ninety degrees to the edge.
      setting: A shed where shelves are being made.
    - instruction: The ragged end of a thick joist has to go; the exact length does not matter and the joist is too heavy to move. The new end must follow a drawn line at a true right angle.
      setting: A timber yard.
  distractors:
    look: [center punch]
    function: [tin snips, multimeter]
    trade: [wooden mallet, phillips screwdriver, cordless drill]

- name: lay out and chop a recess
  trade: Woodwork
  ordered: true
  steps: [[try square, pencil], [wood chisel, wooden mallet]]
  scenarios:
    - instruction: Two pricked points on a firmly held oak rail give the ends of a blind mortise whose sides are already gauged. Its ends need erasable lines at a true right angle, and then it must be chopped from the solid with no steel striking face.
      setting: A joinery shop.
    - instruction: A deep pocket for a steel plate must be chopped in a heavy oak beam, with no boring and no steel striking face. Only two opposite corners are pricked so far; it needs a drawn outline truly perpendicular to the edge of the beam.
      setting: A timber framer's yard.
  distractors:
    look: [metal file, putty knife]
    function: [sanding block]
    trade: [coping saw, crowbar, staple gun]

- name: replace a spiked board
  trade: Woodwork
  ordered: true
  steps: [[crowbar, hand saw], [claw hammer]]
  scenarios:
    - instruction: A rotten deck board is held by long, sunken spikes that need heavy leverage. Its wide replacement is marked but still too long, and is to be nailed down in its place.
      setting: A back-garden deck.
    - instruction: A cracked stable plank, fixed with big flush spikes, has to be wrenched off with long leverage. Nail up the thick new plank, which is marked but not yet shortened.
      setting: A livery yard.
  distractors:
    look: [coping saw, tire lever, hex key]
    function: [staple gun, rivet gun]
    trade: [sanding block]

- name: make a rail to length
  trade: Woodwork
  ordered: true
  steps: [[tape measure, pencil], [hand saw], [sanding block]]
  scenarios:
    - instruction: An unmarked three-metre length of thick pine stair rail, held firm, must end up 2,350 mm long. Work to a drawn mark, and leave the new end free of splinters with a light abrasive finish.
      setting: A staircase under repair.
    - instruction: A bed needs a new wide slat 1,900 mm long, from an unmarked longer board that is held firm. Work to a drawn mark, and rub the fresh end smooth so that it will not snag the mattress.
      setting: A bedroom with the bed stripped down.
  distractors:
    look: [scrubbing brush, center punch]
    function: [multimeter]
    trade: [cordless drill, wooden mallet, bench vise]

- name: make a housing joint
  trade: Woodwork
  ordered: true
  steps: [[hand saw], [wood chisel, wooden mallet]]
  scenarios:
    - instruction: A trench for a shelf is marked right across a wide oak board that is held firm. Its two walls must be kerfed to depth before the waste between them is knocked out, with no steel striking face.
      setting: A bookcase workshop.
    - instruction: A half-lap is marked in the middle of a heavy oak post lying on trestles. The waste is to be weakened with a row of straight kerfs and then chopped away, with no steel striking face.
      setting: A garden where a pergola is going up.
  distractors:
    look: [flat screwdriver, metal file, phillips screwdriver, sledgehammer]
    trade: [crowbar, cordless drill]

- name: make a shape from a template
  trade: Woodwork
  ordered: true
  steps: [[pencil], [coping saw], [sanding block]]
  scenarios:
    - instruction: A card template of a star-shaped ornament with curling points is to be copied in thin plywood, which is blank and held firm. Leave the edges smooth enough for a child to handle.
      setting: A school craft room.
    - instruction: Copy a scrolled bracket in thin pine, using the surviving one as a pattern; the new stock is blank and held firm. Its tight curves must follow a traced outline, and its faces be rubbed smooth for finishing.
      setting: A porch under restoration.
  distractors:
    look: [hand saw, scrubbing brush, sewing needle]
    trade: [claw hammer, tape measure, spirit level]

- name: cover a frame with fabric
  trade: Woodwork
  ordered: true
  steps: [[staple gun], [scissors]]
  scenarios:
    - instruction: An oversized piece of fabric is stretched around a timber seat pad. Fasten it underneath with rows of fired-in fasteners, then snip away the loose surplus.
      setting: An upholsterer's shop.
    - instruction: Oversized canvas is pulled taut over a pine stretcher. It must be fixed at the back with rows of fired-in fasteners, and only then have the spare cloth snipped off.
      setting: An artist's studio.
  distractors:
    function: [seam ripper, sewing needle, safety pin]
    trade: [cordless drill, hand plane, coping saw]

- name: build a fabric screen
  trade: Woodwork
  ordered: true
  steps: [[hand saw], [claw hammer], [staple gun], [scissors]]
  scenarios:
    - instruction: Four thick battens, marked but overlong, are to be nailed into a frame. Oversized muslin is then stretched on with rows of fired-in fasteners, and its loose surplus snipped away.
      setting: A theatre's scenery shop.
    - instruction: An acoustic panel needs a nailed frame, made from wide boards that are marked but not yet to length. Its oversized cloth cover is held by fired-in fasteners and must be left with no spare fabric hanging.
      setting: A home recording room.
  distractors:
    look: [rivet gun, pruning shears, wooden mallet]
    function: [crowbar, sewing needle]
    trade: [phillips screwdriver]

- name: size a small part precisely
  trade: Metalwork
  ordered: false
  steps: [[caliper]]
  scenarios:
    - instruction: A replacement bearing has to be ordered for a small shaft. Find the shaft's diameter to within five hundredths of a millimetre.
      setting: A machine repair shop.
    - instruction: A turned brass bush should have a bore of 12.20 mm. Check that it does, to within a twentieth of a millimetre.
      setting: An inspection table beside a lathe.
  distractors:
    look: [adjustable wrench]
    function: [try square, spirit level, multimeter]
    trade: [metal file, c clamp, ball peen hammer, bench vise]

- name: sever hardened chain
  trade: Metalwork
  ordered: false
  steps: [[bolt cutters]]
  scenarios:
    - instruction: The key to your own gate is lost, and the gate is held by a chain with 8 mm steel links. Sever a link in one squeeze, without sparks.
      setting: A farmyard beside dry straw.
    - instruction: Dozens of 8 mm bars in a sheet of reinforcing mesh have to be cropped at the marks. Each should take only a single squeeze, with no power and no sparks.
      setting: A building site before a concrete pour.
  distractors:
    look: [wire cutters, wire stripper]
    function: [scissors]
    trade: [metal file, bench vise, c clamp]

- name: trim thin sheet
  trade: Metalwork
  ordered: false
  steps: [[tin snips]]
  scenarios:
    - instruction: A gentle curve is marked on half-millimetre galvanised sheet. Cut along it without sparks or dust, leaving the edge as it comes.
      setting: A ventilation duct workshop.
    - instruction: A piece of thin steel roof flashing is too wide for its place beside a chimney. Take off the marked strip, without power; the edge will be hidden and needs no finishing.
      setting: A scaffold at roof height.
  distractors:
    look: [wire cutters, wire stripper]
    function: [hand saw]
    trade: [wire brush, cordless drill, ball peen hammer]

- name: dimple a hole position
  trade: Metalwork
  ordered: false
  steps: [[center punch, ball peen hammer]]
  scenarios:
    - instruction: Hole positions are scribed on a steel plate. Give each one a small conical dent, so that a bit will not wander later.
      setting: A fabrication shop.
    - instruction: Two mating steel flanges are about to be separated. Strike a pair of small permanent dots on them so that they can be put back the same way round.
      setting: A pump overhaul bay.
  distractors:
    look: [pencil, phillips screwdriver, rubber mallet, metal file, sewing needle]
    trade: [rivet gun]

- name: shorten a steel rod
  trade: Metalwork
  ordered: true
  steps: [[bench vise], [hacksaw], [metal file]]
  scenarios:
    - instruction: A loose 12 mm steel rod, already marked, is too short to hold safely while you work on it. Shorten it without power or crushing, and leave the end flat and free of burrs.
      setting: A maintenance workshop.
    - instruction: A loose threaded stud is 15 mm too long and is marked where it should end. It must be gripped solidly, shortened without power or crushing, and chamfered so that a nut will start.
      setting: A motorcycle restorer's garage.
  distractors:
    look: [hand saw, wood chisel]
    function: [pruning shears, grater]
    trade: [rivet gun, ball peen hammer]

- name: bore a located hole in steel
  trade: Metalwork
  ordered: true
  steps: [[center punch, ball peen hammer], [cordless drill]]
  scenarios:
    - instruction: A heavy steel beam needs an 8 mm hole exactly on a scribed cross. The surface is smooth, and a bit would skate without a dent to start in; burrs do not matter.
      setting: A steel erector's yard.
    - instruction: A fixed steel gatepost is marked for two latch holes. Make them exactly on the marks, allowing for the way a bit wanders on smooth, undented steel; burrs do not matter.
      setting: The entrance to a paddock.
  distractors:
    look: [rubber mallet, phillips screwdriver, heat gun, pencil]
    trade: [wire brush, bench vise]

- name: join sheet from one side
  trade: Metalwork
  ordered: true
  steps: [[cordless drill], [rivet gun]]
  scenarios:
    - instruction: An aluminium patch is taped in place on a trailer wall that is reachable from outside only, and neither has holes yet. Fasten it at the marked spots with blind fasteners whose stems snap off.
      setting: A trailer repair yard.
    - instruction: A thin hasp is held in position on a sealed aluminium box section; the spots are marked, but nothing is pierced yet. Attach it permanently with break-stem blind fasteners.
      setting: A locker factory.
  distractors:
    look: [bolt cutters, needle nose pliers]
    function: [sewing needle, safety pin]
    trade: [wire brush, angle grinder]

- name: make and fit a sheet patch
  trade: Metalwork
  ordered: true
  steps: [[tin snips], [cordless drill], [rivet gun]]
  scenarios:
    - instruction: A patch is outlined on a big sheet of thin aluminium. Cut it out, and fix it over a tear in a duct with break-stem blind fasteners, their holes made through both layers with the patch in position.
      setting: A plant room.
    - instruction: A cover is outlined on thin galvanised sheet, to close an old vent in a van's side. Once cut out, it is to be pierced in place together with the panel and held by blind fasteners whose stems snap off.
      setting: A van conversion workshop.
  distractors:
    look: [pruning shears, wire stripper]
    function: [hand saw, phillips screwdriver, socket wrench, sewing needle]

- name: bend a bar hot
  trade: Metalwork
  ordered: true
  steps: [[bench vise, blowtorch], [ball peen hammer]]
  scenarios:
    - instruction: A loose length of 6 mm steel strip must get a sharp right-angle bend at the mark. It cracks if worked cold, so it has to be gripped solidly and beaten over while it glows red.
      setting: A small ornamental ironwork shop.
    - instruction: The end of a loose steel pin must be spread into a domed head. It needs to stand gripped solidly upright and be red hot when the blows land.
      setting: A farm repair shop.
  distractors:
    look: [rubber mallet]
    function: [soldering iron, clothes iron]
    trade: [rivet gun, hacksaw, center punch]

- name: derust and coat railings
  trade: Metalwork
  ordered: true
  steps: [[wire brush], [paintbrush]]
  scenarios:
    - instruction: Ornate railings have loose, flaking rust in every twist. Get it off without power and work a coat of primer from the tin into all the scrolls.
      setting: A town-house front garden.
    - instruction: A cast-iron drain grating is scaly with loose rust between its bars. Scour it, without power, and give it a coat of black enamel that reaches every recess.
      setting: A paved courtyard.
  distractors:
    look: [broom]
    function: [sponge, mop]
    trade: [center punch, hacksaw, ball peen hammer]

- name: dress a weld and coat it
  trade: Metalwork
  ordered: true
  steps: [[angle grinder], [paintbrush]]
  scenarios:
    - instruction: A long, lumpy weld on a heavy steel gate stands several millimetres proud. Take it flush under power, then work primer from the tin over the bare steel and into the corners.
      setting: A welding shop.
    - instruction: Thick stubs of old brackets stick out from a fixed steel stair. Take them down flush under power, and protect the small bright patches with enamel from the tin.
      setting: A warehouse fire escape.
  distractors:
    look: [rotary cutter, broom]
    function: [hand plane, caulking gun]
    trade: [c clamp, ball peen hammer]

- name: make a steel bracket
  trade: Metalwork
  ordered: true
  steps: [[bench vise], [hacksaw], [center punch, ball peen hammer], [cordless drill]]
  scenarios:
    - instruction: A loose piece of steel strip must be gripped solidly and shortened to its scribed line, without power. A hole is then to be located by eye in the middle of the new tab, started from a dent so that it does not wander; leave the burrs.
      setting: A school engineering room.
    - instruction: Make a thick washer from a loose round steel bar, which has to be gripped solidly while a marked slice is parted off without power. The hole goes in the middle of the fresh face, started from a dent; leave the burrs.
      setting: A model engineer's shed.
  distractors:
    look: [hand saw, rubber mallet, wood chisel, heat gun]
    trade: [rivet gun, wire brush]

- name: fit a key to size
  trade: Metalwork
  ordered: false
  steps: [[bench vise, metal file, caliper]]
  scenarios:
    - instruction: A small loose steel key is about a fifth of a millimetre too thick. With it gripped solidly, bring it down without power to 6.00 mm, checked to a twentieth of a millimetre.
      setting: A gearbox repair shop.
    - instruction: A small loose brass block has to slide in a 14.50 mm slot and is a hair too wide. Grip it solidly and work it down without power until it reads within a twentieth of a millimetre of that size.
      setting: An instrument maker's workshop.
  distractors:
    look: [wood chisel]
    function: [tape measure, grater, spirit level]
    trade: [hacksaw, ball peen hammer]

- name: fix a bracket to hollow steel
  trade: Metalwork
  ordered: true
  steps: [[center punch, ball peen hammer], [cordless drill], [rivet gun]]
  scenarios:
    - instruction: A ready-pierced bracket must go on a fixed, closed steel post with break-stem blind fasteners. The post has only scribed crosses so far, and its smooth face would make a bit skate.
      setting: A car park.
    - instruction: A maker's plate, which already has its holes, is to be fixed to a heavy hollow steel chassis rail with blind fasteners whose stems snap off. The positions are scribed, but nothing yet keeps a bit from wandering off them.
      setting: A trailer factory.
  distractors:
    look: [staple gun, phillips screwdriver, wood chisel, pencil, sewing needle]
    trade: [bench vise]

- name: crop and blunt mesh
  trade: Metalwork
  ordered: true
  steps: [[bolt cutters], [metal file]]
  scenarios:
    - instruction: A fixed panel of 6 mm steel mesh needs a gap for a drain, each marked bar severed in one squeeze. No sharp end may remain, and no power is available.
      setting: A dog kennel.
    - instruction: A steel shelf grid, held firm, has 6 mm rods that stick out too far. Crop each in a single squeeze and leave the ends rounded and safe to touch, without power.
      setting: A cold store.
  distractors:
    look: [wire stripper, wood chisel]
    function: [scissors, grater, hand saw]
    trade: [ball peen hammer]

- name: check a voltage
  trade: Electrical
  ordered: false
  steps: [[multimeter]]
  scenarios:
    - instruction: A loose nine-volt battery may be flat. Find out exactly what voltage it gives.
      setting: A theatre's sound desk.
    - instruction: A ceramic fuse has been pulled from its holder, and nothing inside it is visible. Find out whether it still conducts.
      setting: An appliance repair counter.
  distractors:
    function: [caliper, spirit level, tape measure]
    trade: [wire cutters, tweezers, needle nose pliers]

- name: inspect tiny detail in the dark
  trade: Electrical
  ordered: false
  steps: [[flashlight, magnifying glass]]
  scenarios:
    - instruction: The power is off in a windowless cellar. Read the code on a relay in an open cabinet there; the print is far too small for the naked eye.
      setting: The basement of an office block.
    - instruction: An exposed circuit board sits deep in an unlit, isolated machine. Look it over, without touching it, for cracks too fine to see unaided.
      setting: A factory during a night shutdown.
  distractors:
    look: [frying pan]
    trade: [soldering iron, heat gun, wire cutters, tape measure, utility knife]

- name: place a surface-mount part
  trade: Electrical
  ordered: true
  steps: [[tweezers], [soldering iron]]
  scenarios:
    - instruction: A resistor the size of a grain of rice lies in its tray, and its two pads are already tinned. Set it in position and fuse one end at a time, without warming its neighbours.
      setting: An electronics rework station.
    - instruction: A two-millimetre LED, too small for fingers, must be lifted onto the ready-tinned pads of a model's lighting board. Join it by touching each pad in turn to melt it.
      setting: A model railway club.
  distractors:
    look: [center punch]
    function: [blowtorch, clothes iron]
    trade: [wire stripper, hex key, utility knife]

- name: fit a through-hole part
  trade: Electrical
  ordered: true
  steps: [[soldering iron], [wire cutters]]
  scenarios:
    - instruction: A capacitor sits in its holes with its long legs poking through the board. Join it with molten tin alloy, and only then clip the legs off close.
      setting: An amplifier repair shop.
    - instruction: All the resistors of a radio kit are in place, held by their splayed legs. The joints are still to be made, after which no surplus leg may stick out.
      setting: A hobbyist's desk.
  distractors:
    look: [flat screwdriver]
    function: [blowtorch, clothes iron, hedge shears]
    trade: [cordless drill, pencil]

- name: make an insulated splice
  trade: Electrical
  ordered: true
  steps: [[wire stripper], [soldering iron], [heat gun]]
  scenarios:
    - instruction: Two thin leads, the right length but insulated to their very tips, must be joined with molten tin alloy. The shrink sleeve already threaded on one must end up tight over the joint, with no flame used.
      setting: A drone builder's desk.
    - instruction: A new pump's leads and the boat's supply leads are the right length but have no copper showing. Make fused, tinned joints and seal them in the shrink tubing already slipped on, with no flame aboard.
      setting: A boat's engine bay.
  distractors:
    look: [cordless drill, tin snips]
    function: [blowtorch]
    trade: [tape measure, flashlight, magnifying glass]

- name: renew a damaged lead
  trade: Electrical
  ordered: true
  steps: [[wire cutters], [wire stripper], [soldering iron], [heat gun]]
  scenarios:
    - instruction: A thin lead has a crushed section that must be clipped out, and there is slack enough to rejoin it. The joint is to be fused with tin alloy, with no strand nicked, and covered in shrink sleeve without a flame.
      setting: A recording studio.
    - instruction: A sensor's thin cable is a metre too long. Clip out the excess and rejoin it with unnicked strands, a fused tin-alloy joint and tight shrink tubing, using no flame.
      setting: A robotics lab.
  distractors:
    look: [cordless drill, phillips screwdriver, flat screwdriver]
    function: [blowtorch]
    trade: [hex key, flashlight]

- name: connect to a slotted terminal
  trade: Electrical
  ordered: true
  steps: [[wire cutters], [wire stripper], [flat screwdriver]]
  scenarios:
    - instruction: An isolated conductor, proved dead, is far too long for its junction box. Clip it to length and secure it, with unnicked copper showing, in a terminal that tightens by a slotted head.
      setting: A loft with a new lighting circuit.
    - instruction: An unplugged speaker lead has a corroded end that must be clipped off. Connect fresh, unnicked copper to a terminal block whose fixings have a single slot.
      setting: A village hall stage.
  distractors:
    look: [phillips screwdriver, soldering iron, pruning shears]
    function: [cordless drill]
    trade: [tweezers, magnifying glass]

- name: hook a conductor on a terminal
  trade: Electrical
  ordered: true
  steps: [[wire stripper], [needle nose pliers], [phillips screwdriver]]
  scenarios:
    - instruction: A solid conductor, proved dead, is the right length but insulated to its tip. It has to end as a neat, unnicked hook held tight under a cross-head terminal.
      setting: A bedroom with a new wall switch.
    - instruction: The stiff, solid earth lead of an unplugged machine is the right length but shows no copper. It must finish as a small, unnicked eye fastened under a cross-recessed fixing on the chassis.
      setting: A laundry's service room.
  distractors:
    look: [soldering iron, center punch, rivet gun]
    function: [socket wrench]
    trade: [tape measure, magnifying glass]

- name: open a case and test
  trade: Electrical
  ordered: true
  steps: [[phillips screwdriver], [multimeter]]
  scenarios:
    - instruction: An unplugged kettle no longer warms up, and its base is held on by cross-head fixings. Find the resistance of the element, whose terminals are inside.
      setting: A repair cafe.
    - instruction: A toy has stopped, and its battery hatch is shut with a cross-recessed fastener. Find out what voltage the cells inside still give.
      setting: A nursery's store room.
  distractors:
    look: [soldering iron]
    function: [tape measure, adjustable wrench, spirit level]
    trade: [wire stripper, pencil]

- name: trace and mend a bad joint
  trade: Electrical
  ordered: true
  steps: [[phillips screwdriver], [multimeter], [soldering iron]]
  scenarios:
    - instruction: An unplugged effects pedal is closed with cross-head fixings. One of the joints inside is open although all look perfect; identify it electrically and remelt that one only.
      setting: A guitar shop's back room.
    - instruction: A dead remote control is held together by cross-recessed fasteners. Find out by continuity which of its sound-looking battery connections has failed, and remake it with molten tin alloy.
      setting: A television repair shop.
  distractors:
    look: [wood chisel, center punch]
    function: [socket wrench, tape measure, cordless drill, adjustable wrench]

- name: reach a faulty switch
  trade: Electrical
  ordered: true
  steps: [[hex key], [multimeter], [wire cutters]]
  scenarios:
    - instruction: An unplugged 3D printer's cover is held by fasteners with six-sided recesses. One of three identical switches inside has failed; find it electrically and clip its leads to take it out.
      setting: A makerspace.
    - instruction: A disconnected scooter's deck is closed with fasteners that have six-sided recesses. Find by resistance which of the two thermal fuses inside has blown, and clip that one out.
      setting: A scooter hire depot.
  distractors:
    look: [bolt cutters, crowbar]
    function: [flat screwdriver, caliper, tape measure, cordless drill]

- name: retrieve a part from a dark recess
  trade: Electrical
  ordered: false
  steps: [[flashlight, needle nose pliers]]
  scenarios:
    - instruction: A steel clip is wedged tight at the bottom of a narrow, pitch-dark recess in an isolated cabinet, beyond the reach of fingers. Find it and pull it out whole; it needs a strong grip.
      setting: A lift motor room.
    - instruction: A stiff push-on connector sits down a narrow, unlit gap in an unplugged oven, where fingers do not fit. Locate it and tug it off undamaged, which takes a firm grip.
      setting: A restaurant kitchen after closing.
  distractors:
    look: [wire cutters, pruning shears]
    function: [pipe wrench]
    trade: [soldering iron, tape measure, adjustable wrench]

- name: find and replace a tiny part
  trade: Electrical
  ordered: true
  steps: [[phillips screwdriver], [magnifying glass], [soldering iron, tweezers]]
  scenarios:
    - instruction: An unplugged camera is closed with cross-head fixings. One of the rice-grain capacitors inside has a crack too fine for the naked eye; find it by sight and swap it, melting only its own two joints.
      setting: A camera repair shop.
    - instruction: A key fob's case is held by a cross-recessed fastener. Inside, one of several two-millimetre resistors bears the wrong code, in print too small to read unaided; find it and exchange it without warming its neighbours.
      setting: An electronics test bench.
  distractors:
    look: [frying pan]
    function: [cordless drill, clothes iron, adjustable wrench]
    trade: [wire stripper, pencil]

- name: clear a blocked trap
  trade: Plumbing
  ordered: false
  steps: [[plunger]]
  scenarios:
    - instruction: A basin is full of standing water because of a soft clog just past the outlet. Shift it with pressure and suction, without taking anything apart.
      setting: A guest bathroom.
    - instruction: A shower tray will not drain because of a plug of soap in the trap. Force it through from above, with no chemicals and no dismantling.
      setting: A gym changing room.
  distractors:
    look: [funnel]
    function: [bicycle pump]
    trade: [adjustable wrench, pipe cutter, hacksaw, pencil, spirit level]

- name: turn round threaded steel
  trade: Plumbing
  ordered: false
  steps: [[pipe wrench]]
  scenarios:
    - instruction: A round, threaded steel stub with no flats is stuck in a fixed fitting on a drained line. Twist it out; tooth marks do not matter.
      setting: A boiler room.
    - instruction: A smooth, round galvanised riser has been started in its firmly anchored socket, with the thread already sealed. Wind it fully tight; scars on the surface are acceptable.
      setting: A farm's pump house.
  distractors:
    look: [adjustable wrench]
    function: [socket wrench, lug wrench, phillips screwdriver]
    trade: [pencil, spirit level]

- name: hold and turn a joint
  trade: Plumbing
  ordered: false
  steps: [[pipe wrench, adjustable wrench]]
  scenarios:
    - instruction: A brass valve with flats must come off a round steel supply line that has been drained. Keep the round line from turning while you undo the valve, and leave no tooth marks on the brass.
      setting: A cellar.
    - instruction: A chrome tap with flats is to be tightened onto a round galvanised stub, its thread already sealed. The stub must not twist in the wall, and the chrome must not be chewed.
      setting: An allotment standpipe.
  distractors:
    function: [hex key, lug wrench, needle nose pliers]
    trade: [pipe cutter, plunger, caulking gun]

- name: fit a compression end
  trade: Plumbing
  ordered: true
  steps: [[pipe cutter], [adjustable wrench]]
  scenarios:
    - instruction: A drained copper tube has a split end and is marked just behind it. Part it there, dead true and without swarf, and close it with a compression cap whose nut has flats.
      setting: The cupboard under a kitchen sink.
    - instruction: A drained copper tail is too long for a new isolating valve and is already marked. Shorten it with a true, swarf-free end and make the valve's compression nut tight without marring it.
      setting: A cloakroom being refitted.
  distractors:
    look: [c clamp]
    function: [bolt cutters, hand saw, pruning shears]
    trade: [blowtorch, spirit level]

- name: sweat a copper joint
  trade: Plumbing
  ordered: true
  steps: [[pipe cutter], [wire brush], [blowtorch]]
  scenarios:
    - instruction: A drained, tarnished copper tube must be parted at the mark, dead true and without swarf. The new end has to be scoured bright with steel bristles so that a ready-fluxed capillary elbow will take under a flame.
      setting: An airing cupboard.
    - instruction: An old, dry copper branch is to be shortened at the mark, with no swarf, and closed with a ready-fluxed capillary cap. The filler will run only on a fresh end scratched bright with steel bristles and brought up to temperature by flame.
      setting: A kitchen being stripped out.
  distractors:
    look: [paintbrush]
    function: [soldering iron, bolt cutters, hand saw]
    trade: [pipe wrench, adjustable wrench]

- name: make up a copper run
  trade: Plumbing
  ordered: true
  steps: [[tape measure, pencil], [pipe cutter], [blowtorch]]
  scenarios:
    - instruction: A piece 1,640 mm long is needed from an unmarked length of bright, clean copper tube. Work to a drawn mark, leave no swarf, and sweat it into two ready-fluxed capillary fittings.
      setting: A new house at first fix.
    - instruction: Two ready-fluxed capillary elbows are about two metres apart, the exact distance unknown. Bridge them with clean, bright copper tube parted at a drawn mark without swarf, and make both joints by flame.
      setting: A school's heating plant.
  distractors:
    look: [c clamp]
    function: [soldering iron, caliper]
    trade: [caulking gun, pipe wrench, adjustable wrench]

- name: renew a sealant bead
  trade: Plumbing
  ordered: true
  steps: [[utility knife], [caulking gun]]
  scenarios:
    - instruction: The silicone around a bath has gone mouldy but is still rubbery and firmly stuck. Slice it out and put a fresh bead from a cartridge in its place; it will be smoothed with a finger.
      setting: A family bathroom.
    - instruction: A worktop leaks where the old rubbery bead around the sink has split. That bead must be sliced away and renewed from a rigid cartridge; a fingertip will do for smoothing.
      setting: A staff kitchen.
  distractors:
    look: [cordless drill]
    function: [notched trowel, hacksaw]
    trade: [blowtorch, adjustable wrench, pencil]

- name: drain and remove a valve
  trade: Plumbing
  ordered: true
  steps: [[bucket], [adjustable wrench]]
  scenarios:
    - instruction: An isolated radiator still holds several litres that will pour out as soon as its chrome union nut is slackened. Undo the nut without scarring it, and catch everything.
      setting: A carpeted bedroom.
    - instruction: A shut-off water filter is still full and will empty itself the moment its brass drain nut moves. Remove the nut, leaving its flats unmarked and the floor dry.
      setting: A cafe's utility room.
  distractors:
    look: [colander]
    function: [hex key, lug wrench]
    trade: [blowtorch, hacksaw, needle nose pliers]

- name: replace a tap cartridge
  trade: Plumbing
  ordered: true
  steps: [[hex key], [adjustable wrench]]
  scenarios:
    - instruction: The water is off. A mixer's handle is locked by a grub fixing with a six-sided recess, and hides a large brass nut with flats that retains the cartridge; get the cartridge out without marring anything.
      setting: A hotel bathroom.
    - instruction: An isolated shower valve has a big brass headwork nut with flats, reachable only once the knob is off. The knob is held by a tiny fastener with a six-sided recess; remove the headwork unscarred.
      setting: A swimming pool's changing room.
  distractors:
    look: [crowbar, tire lever]
    function: [phillips screwdriver]
    trade: [pipe cutter, blowtorch, hacksaw]

- name: rewasher a tap
  trade: Plumbing
  ordered: true
  steps: [[phillips screwdriver], [adjustable wrench], [needle nose pliers]]
  scenarios:
    - instruction: An isolated tap drips. Its handle is held by a cross-head fixing and covers a brass headgear with flats, beneath which the torn washer is jammed deep in the narrow body and needs a strong pull; get it out.
      setting: A utility room.
    - instruction: A broken spring is wedged far down inside a drained valve, beyond fingers, and needs a firm grip. Above it are a brass bonnet with flats and, covering that, a handwheel with a cross-recessed fastener; extract the spring.
      setting: A greenhouse irrigation manifold.
  distractors:
    look: [tin snips, pruning shears, center punch]
    function: [hex key, lug wrench]
    trade: [plunger]

- name: shorten plastic waste
  trade: Plumbing
  ordered: true
  steps: [[tape measure, pencil], [hacksaw], [metal file]]
  scenarios:
    - instruction: An unmarked length of 110 mm plastic soil stack, held firm, must become 1,450 mm long. Part it with fine teeth at a drawn mark and give the end a chamfer so that it slides into a seal.
      setting: A house extension.
    - instruction: A plastic rainwater downpipe, held firm, has to be reduced to 2,100 mm and is not marked yet. Part it with fine teeth at a drawn mark, and bevel the burred end for a push-fit socket.
      setting: The side wall of a bungalow.
  distractors:
    function: [tin snips, pruning shears, multimeter]
    trade: [adjustable wrench, caulking gun, bucket]

- name: free a seized steel fitting
  trade: Plumbing
  ordered: true
  steps: [[wire brush, blowtorch], [pipe wrench]]
  scenarios:
    - instruction: A round threaded steel stub on a dry, open water line is caked in rust and will not turn cold. Scour the exposed thread and expand the fitting with a flame, so that the stub can be twisted out.
      setting: An old mill's boiler house.
    - instruction: A round iron plug without flats is rusted into an empty cast-iron radiator. It will turn only after the scale round its thread is scratched away and the boss is made very hot by flame; remove it.
      setting: An architectural salvage yard.
  distractors:
    look: [paintbrush, caliper]
    function: [soldering iron, socket wrench]
    trade: [pipe cutter, tin snips]

- name: check for plumb
  trade: Building and decorating
  ordered: false
  steps: [[spirit level]]
  scenarios:
    - instruction: A fence post stands in wet concrete. Find out whether it is truly vertical before the mix sets.
      setting: A garden boundary.
    - instruction: A washing machine walks across the floor when it spins. Find out whether its top is truly horizontal.
      setting: A laundry room.
  distractors:
    look: [try square]
    function: [tape measure, multimeter]
    trade: [putty knife, pencil, sanding block, utility knife, bucket, sponge]

- name: break up masonry
  trade: Building and decorating
  ordered: false
  steps: [[sledgehammer]]
  scenarios:
    - instruction: An old, unreinforced concrete step has to be reduced to rubble. There is no power, so it will take heavy two-handed blows; others will clear up.
      setting: A back yard being cleared.
    - instruction: A free-standing garden wall of concrete blocks is to come down. Smash it with full two-handed swings, and leave the pieces where they fall.
      setting: A demolition site.
  distractors:
    look: [wooden mallet, claw hammer, ball peen hammer]
    trade: [putty knife, spirit level, sponge, pencil]

- name: coat a wall and its edges
  trade: Building and decorating
  ordered: false
  steps: [[paintbrush, paint roller]]
  scenarios:
    - instruction: A prepared bedroom wall needs one coat of emulsion, which is already poured out. Cover the broad area quickly and evenly, and get a crisp line along the ceiling and into the corners.
      setting: An empty bedroom.
    - instruction: A clean, primed garage floor is to be coated from a ready-filled tray. The wide expanse should go quickly, and the tight edges around the steps and posts must be neat.
      setting: A domestic garage.
  distractors:
    look: [wire brush]
    function: [notched trowel, brick trowel]
    trade: [spirit level, utility knife, spade]

- name: fill and touch up
  trade: Building and decorating
  ordered: true
  steps: [[putty knife], [sanding block], [paintbrush]]
  scenarios:
    - instruction: A door frame has several clean dents. Using ready-mixed filler and a tin of gloss, make them vanish under a perfectly smooth finish.
      setting: A rented flat between tenants.
    - instruction: Old fixing holes pepper a narrow window moulding. With ready-mixed stopper and a small pot of enamel, leave it flush, smooth and one colour again.
      setting: A Victorian bay window.
  distractors:
    look: [notched trowel, garden trowel, wire brush, scrubbing brush, chef knife]
    trade: [spirit level]

- name: repair and recoat a wall
  trade: Building and decorating
  ordered: true
  steps: [[putty knife], [sanding block], [paint roller]]
  scenarios:
    - instruction: The middle of a big wall has a scatter of small, clean holes. Using ready-mixed filler, leave it perfectly smooth under fresh emulsion; the edges are already done and the tray is full.
      setting: An office being redecorated.
    - instruction: A wide ceiling has shallow dents where a light track was removed. Make them good with ready-mixed compound, dead smooth, and recoat the whole expanse quickly from the filled tray; its borders are finished.
      setting: A shop refit.
  distractors:
    look: [spatula, rolling pin]
    function: [angle grinder]
    trade: [spirit level, sledgehammer, spade]

- name: strip and refinish
  trade: Building and decorating
  ordered: true
  steps: [[heat gun], [putty knife], [sanding block], [paintbrush]]
  scenarios:
    - instruction: A flat door frame carries thick layers of lead-free gloss that lift only when softened, and neither flame nor chemicals are allowed. Take it back to smooth bare timber and varnish it.
      setting: A period hallway.
    - instruction: A window sill's thick, lead-free coating must be blistered with hot air and lifted off. The timber should then be made silky and given a coat of primer from the tin.
      setting: A cottage kitchen.
  distractors:
    look: [cordless drill, spatula, garden trowel]
    function: [soldering iron]
    trade: [spirit level, rubber mallet]

- name: lay a course
  trade: Building and decorating
  ordered: true
  steps: [[brick trowel], [spirit level]]
  scenarios:
    - instruction: The mortar is mixed and the footing is ready. Bed the first course of a low wall and make sure that it is truly horizontal.
      setting: A front garden.
    - instruction: A gate pier needs its capping stone, and the mortar is mixed. Set the stone on a full bed and confirm that it does not tilt either way.
      setting: The end of a driveway.
  distractors:
    look: [spatula]
    function: [notched trowel, paint roller]
    trade: [sledgehammer, sanding block, utility knife]

- name: bed a paving slab
  trade: Building and decorating
  ordered: true
  steps: [[brick trowel], [rubber mallet, spirit level]]
  scenarios:
    - instruction: A heavy stone slab is to go on a thick bed of mortar, which is mixed but not yet spread. Settle it without chipping until it is truly horizontal.
      setting: A patio under construction.
    - instruction: A slate hearth must sit dead horizontal on a deep bed of mortar, which is mixed and still in the tub. The slate is brittle and will need coaxing down with soft blows.
      setting: A sitting-room fireplace.
  distractors:
    look: [claw hammer, ball peen hammer, spatula]
    function: [paintbrush]
    trade: [sanding block, utility knife]

- name: set floor tiles
  trade: Building and decorating
  ordered: true
  steps: [[notched trowel], [rubber mallet, spirit level]]
  scenarios:
    - instruction: Large porcelain tiles need an evenly ribbed bed of adhesive, which is mixed. Lay the first few whole ones, coaxed down with soft blows until they are truly horizontal.
      setting: A kitchen floor.
    - instruction: Whole marble tiles are to top an outdoor counter, on ready-mixed adhesive combed into even ridges. They must be tapped home without cracking and end up dead horizontal.
      setting: A barbecue area.
  distractors:
    look: [ball peen hammer, sanding block, hand saw]
    function: [garden trowel, paint roller, paintbrush]

- name: trim and fix a tile
  trade: Building and decorating
  ordered: true
  steps: [[angle grinder], [notched trowel], [sponge]]
  scenarios:
    - instruction: A porcelain tile needs a marked L-shaped corner taken out, and this must be done before any of the fast-setting adhesive goes on. Fix it on an evenly ribbed bed and wipe the smears off its face with something soft and damp.
      setting: A bathroom floor.
    - instruction: A stone tile must lose a marked slot to fit round a post, and the mixed adhesive skins too fast to be spread until it fits. Bed it on even ridges and leave its polished face wiped clean with something soft and damp.
      setting: A shop entrance.
  distractors:
    look: [hand saw, hand plane]
    function: [paint roller, garden trowel, wire brush, coping saw]

- name: hang a strip of wallpaper
  trade: Building and decorating
  ordered: true
  steps: [[spirit level, pencil], [paintbrush], [utility knife]]
  scenarios:
    - instruction: The first drop of paste-the-wall paper must follow a truly vertical guide line, which has to be drawn while the wall is still dry. Work the paste on with bristles, hang the drop and slice off the excess at the skirting.
      setting: A dining room.
    - instruction: A paper border must follow a truly horizontal guide line, not yet drawn, around a dry wall. Paste goes onto the wall in a narrow band along that line, and the hung border is sliced flush where it meets the door frame.
      setting: A nursery.
  distractors:
    look: [wire brush]
    function: [brick trowel, hand saw]
    trade: [rubber mallet, sledgehammer, sanding block, heat gun]

- name: set out and bore fixing holes
  trade: Building and decorating
  ordered: true
  steps: [[tape measure, spirit level, pencil], [cordless drill]]
  scenarios:
    - instruction: A shelf needs two holes in a bare wall, 1,500 mm above the floor, 900 mm apart and truly horizontal; the wall is known to be free of services. Make the holes on drawn marks, and leave the fitting for later.
      setting: A home office.
    - instruction: A shower rail needs two holes 1,100 mm apart, one exactly above the other, in a plastered wall with nothing behind it. Nothing is marked yet; make just the holes.
      setting: A bathroom before tiling.
  distractors:
    look: [heat gun, caulking gun]
    function: [caliper]
    trade: [brick trowel, sanding block, putty knife]

- name: size plasterboard
  trade: Building and decorating
  ordered: true
  steps: [[tape measure, pencil], [utility knife]]
  scenarios:
    - instruction: An unmarked plasterboard sheet must be reduced to 1,850 mm, and a straight batten is there as a guide. Work to drawn marks and snap it cleanly, without raising dust.
      setting: A loft conversion.
    - instruction: A strip 2,200 mm long is needed from an unmarked roll of roofing felt, with a straight batten there as a guide. Work to drawn marks and slice it off in one pass.
      setting: A shed roof.
  distractors:
    look: [putty knife]
    function: [peeler, seam ripper]
    trade: [bucket, sponge, spade]

- name: fix trim with adhesive and nails
  trade: Building and decorating
  ordered: true
  steps: [[hand saw], [caulking gun], [claw hammer]]
  scenarios:
    - instruction: A wide pine skirting board is marked but still too long. It is to be stuck on with cartridge adhesive, which skins too fast to go on before the board fits, and then nailed.
      setting: A renovated lounge.
    - instruction: A thick plywood stair tread is marked but overlong, and must fit before any adhesive is applied. Bed it on beads from a cartridge and nail it down.
      setting: A staircase that squeaks.
  distractors:
    look: [heat gun]
    function: [paint roller, brick trowel, paintbrush, pipe cutter]
    trade: [phillips screwdriver]

- name: remove a fixture and make good
  trade: Building and decorating
  ordered: true
  steps: [[crowbar], [putty knife], [sanding block], [paint roller]]
  scenarios:
    - instruction: "A heavy batten is spiked across the middle of a big wall and will take long leverage to shift. Leave no trace of it: there is ready-mixed filler for the small holes, and a full tray of emulsion for the whole expanse, whose edges are done."
      setting: A former stockroom.
    - instruction: A false beam is fixed to a wide ceiling with long, sunken nails and must be forced off. With ready-mixed compound and a filled tray, leave the ceiling dead smooth and freshly coated; its borders need nothing.
      setting: A pub being modernised.
  distractors:
    look: [rolling pin, spatula]
    function: [wire brush, angle grinder]
    trade: [spirit level, spade]

- name: take single stems
  trade: Gardening
  ordered: false
  steps: [[pruning shears]]
  scenarios:
    - instruction: A rose bush has a few dead, finger-thick stems among healthy ones. Remove each cleanly just above a bud.
      setting: A rose border in late winter.
    - instruction: A grapevine's woody, finger-thick canes must each be taken back to two buds. Leave clean wounds that will heal well.
      setting: A small vineyard.
  distractors:
    look: [wire cutters, wire stripper, needle nose pliers]
    trade: [spade, garden fork, watering can]

- name: split firewood
  trade: Gardening
  ordered: false
  steps: [[axe]]
  scenarios:
    - instruction: Dry, straight-grained logs are the right length but too fat for the stove. Split them into quarters.
      setting: A woodshed.
    - instruction: A campfire needs kindling, and there are only short, thick rounds of pine. Cleave them along the grain into thin sticks.
      setting: A forest campsite.
  distractors:
    look: [claw hammer, wooden mallet, ball peen hammer]
    trade: [spade, garden fork, garden trowel, watering can, bucket, spray bottle]

- name: clip and clear up
  trade: Gardening
  ordered: true
  steps: [[hedge shears], [garden rake]]
  scenarios:
    - instruction: A long run of privet has grown shaggy with soft shoots. Give it flat faces again and gather the clippings from the gravel beneath.
      setting: The front of a suburban house.
    - instruction: Box balls have lost their outline under a haze of soft growth. Restore their shape with long, sweeping strokes and draw the trimmings off the rough grass into a heap.
      setting: The grounds of a stately home.
  distractors:
    look: [spade, squeegee]
    function: [garden trowel, wire cutters]
    trade: [watering can, hand saw]

- name: plant small plants
  trade: Gardening
  ordered: true
  steps: [[garden trowel], [watering can]]
  scenarios:
    - instruction: Small pansies are to go into a window box that is already full of compost. Make a neat hole for each, and settle them in with a gentle shower.
      setting: A balcony.
    - instruction: Lettuce plugs need planting in the narrow gaps of a crowded raised bed. Finish by soaking their roots with a soft, rain-like flow.
      setting: A vegetable plot.
  distractors:
    look: [oil can, spatula]
    function: [notched trowel, garden fork, garden rake, spade]

- name: prepare and sow a bed
  trade: Gardening
  ordered: true
  steps: [[garden fork], [garden rake], [watering can]]
  scenarios:
    - instruction: A compacted, stony bed must be loosened to a full depth without slicing up the weed roots in it, and brought to a fine, even tilth. Seed will be scattered from the packet and needs a gentle shower.
      setting: An allotment in spring.
    - instruction: A trodden bare patch in a lawn needs deep loosening with tines and a smooth, crumbly surface. Grass seed is then thrown on and must be moistened without being washed away.
      setting: A back lawn.
  distractors:
    look: [broom, oil can, squeegee, mop]
    trade: [hedge shears, sledgehammer]

- name: plant a staked tree
  trade: Gardening
  ordered: true
  steps: [[spade], [sledgehammer], [watering can]]
  scenarios:
    - instruction: A young tree needs a wide, straight-sided pit in soft loam, with a stout stake driven deep into the pit's floor by heavy two-handed blows. Once it is planted, give it ten litres as a gentle shower.
      setting: A new orchard.
    - instruction: A standard rose is to go in a knee-deep hole in soft ground, against a thick post that takes full two-handed swings to drive into the bottom. Leave it planted and well soaked with a rain-like flow.
      setting: A park border.
  distractors:
    look: [claw hammer, ball peen hammer, oil can, garden rake]
    trade: [hedge shears, hand saw]

- name: lift and trim a crop
  trade: Gardening
  ordered: true
  steps: [[garden fork], [pruning shears]]
  scenarios:
    - instruction: Dahlias must be eased out of the ground with tines, since a blade would slice the tubers. Their tough, finger-thick stalks serve as handles for lifting and are snipped off afterwards.
      setting: A flower farm in autumn.
    - instruction: A young currant bush is to be eased out of the soil with tines, keeping its roots whole. Any broken woody roots that come to light must be snipped back cleanly.
      setting: A fruit nursery.
  distractors:
    look: [needle nose pliers, potato masher]
    function: [brick trowel]
    trade: [axe, spray bottle, sledgehammer]

- name: remove a stump
  trade: Gardening
  ordered: true
  steps: [[spade], [axe], [crowbar]]
  scenarios:
    - instruction: A small stump is anchored by buried roots as thick as an arm. They must be uncovered and chopped through before the stump will yield to a long steel lever.
      setting: An overgrown garden.
    - instruction: An old gatepost's concrete foot is buried and gripped by thick tree roots. Dig down to them, hew them through and prise the lump loose with steel that will not bend.
      setting: A field entrance.
  distractors:
    look: [garden rake, tire lever, claw hammer, hex key]
    trade: [hedge shears, watering can]

- name: repot a bound plant
  trade: Gardening
  ordered: true
  steps: [[pruning shears, garden trowel], [watering can]]
  scenarios:
    - instruction: A potted shrub, already out of its pot, has woody circling roots that need snipping. Scoop compost into the bigger pot and around it, and finish with a gentle shower.
      setting: A potting shed.
    - instruction: Take finger-thick cuttings from a willow and set them in small holes dug in a trough of compost. They should end up soaked by a soft, rain-like flow.
      setting: A nursery's propagation yard.
  distractors:
    look: [oil can]
    function: [spade, garden fork, garden rake, funnel]
    trade: [axe]

- name: turn turf into a seedbed
  trade: Gardening
  ordered: true
  steps: [[spade], [garden fork], [garden rake]]
  scenarios:
    - instruction: A patch of lawn is to become a bed. The turf must be sliced off in neat slabs, the stony ground beneath loosened with tines, and the surface left fine and even.
      setting: A suburban back yard.
    - instruction: A grass verge is to be readied for wildflowers, though not sown yet. Lift the sod in clean-edged pieces, break up the packed soil below without slicing the bindweed roots, and leave a smooth, crumbly surface.
      setting: A village roadside.
  distractors:
    look: [broom, potato masher, mop]
    trade: [hedge shears, hand saw, watering can]

- name: sharpen and protect a blade
  trade: Gardening
  ordered: true
  steps: [[wire brush], [metal file], [oil can]]
  scenarios:
    - instruction: A hoe's blade is so caked in dry mud and rust that its blunt edge is hidden. Without power, get it clean and keen again, and finish with a few drops of lubricant against rust.
      setting: An allotment shed in autumn.
    - instruction: A mower blade, removed and held firm, is crusted with rust and old grass that would clog any sharpening. Without power, restore its nicked edge and leave it with a few drops of lubricant for the winter.
      setting: A groundskeeper's store.
  distractors:
    look: [wood chisel]
    function: [garden rake, grater]
    trade: [garden fork, axe, spade]

- name: set a fence post
  trade: Gardening
  ordered: true
  steps: [[spade], [spirit level]]
  scenarios:
    - instruction: A post needs a knee-deep hole in soft ground and must stand truly vertical in it. Someone else will pour the concrete.
      setting: A paddock boundary.
    - instruction: A rotary washing line's ground tube is to be sunk in a deep hole in the lawn. It has to be dead upright before the soil is trodden back.
      setting: A back garden.
  distractors:
    look: [try square, ruler]
    function: [multimeter]
    trade: [hedge shears, pruning shears, watering can]

- name: prepare and plant a bed
  trade: Gardening
  ordered: true
  steps: [[garden fork], [garden rake], [garden trowel], [watering can]]
  scenarios:
    - instruction: A hard, stony bed has to be loosened deeply with tines and left fine and even before fifty small plugs go in. Each gets its own fist-sized hole and a gentle shower.
      setting: A municipal flower bed.
    - instruction: Young leeks in little pots are to go into a trodden plot, whose soil must be broken up without slicing the couch grass roots and brought to a smooth tilth. Set them in small holes and settle them with a rain-like flow.
      setting: A community allotment.
  distractors:
    look: [broom, mop, squeegee]
    function: [notched trowel]
    trade: [axe, hand saw]

- name: shape and thin a shrub
  trade: Gardening
  ordered: false
  steps: [[hedge shears, pruning shears]]
  scenarios:
    - instruction: A long yew screen needs its soft growth clipped to a flat face, and a few dead, finger-thick stems taken out from deep inside. Leave the clippings where they fall.
      setting: A manor house garden.
    - instruction: A big lavender border must have its soft flower stalks swept off to an even mound, and some woody, finger-thick branches removed singly at the base. Someone else will tidy up.
      setting: A herb garden in late summer.
  distractors:
    look: [wire cutters, wire stripper]
    trade: [spade, garden fork, garden trowel, watering can, bucket]

- name: open a sealed tin
  trade: Cooking
  ordered: false
  steps: [[can opener]]
  scenarios:
    - instruction: A tin of tomatoes has no ring pull. Get its lid off cleanly.
      setting: A student kitchen.
    - instruction: The condensed milk for a dessert is sealed in a plain steel tin without a tab. Remove the top safely.
      setting: A campsite kitchen.
  distractors:
    look: [wire cutters, needle nose pliers]
    function: [corkscrew]
    trade: [peeler, ladle, saucepan, scissors]

- name: draw a wine stopper
  trade: Cooking
  ordered: false
  steps: [[corkscrew]]
  scenarios:
    - instruction: A bottle of red wine has had its foil removed, but the natural stopper is flush with the neck. Draw it out in one piece.
      setting: A restaurant's bar.
    - instruction: A recipe calls for dry sherry from a new bottle, whose natural stopper is driven fully in. Open it without getting crumbs in the drink.
      setting: A home kitchen.
  distractors:
    function: [can opener, cordless drill]
    trade: [grater, ladle, potato masher, spatula, saucepan, chef knife]

- name: shape biscuits
  trade: Cooking
  ordered: true
  steps: [[rolling pin], [cookie cutter]]
  scenarios:
    - instruction: A ball of chilled gingerbread dough is ready. Turn it into identical stars, all four millimetres thick.
      setting: A home kitchen in December.
    - instruction: A lump of sugar paste has to become two dozen thin, matching stars for a cake.
      setting: A cake decorator's studio.
  distractors:
    look: [paint roller]
    function: [potato masher]
    trade: [whisk, peeler, ladle, frying pan, saucepan, scissors]

- name: skin and shred
  trade: Cooking
  ordered: true
  steps: [[peeler], [grater]]
  scenarios:
    - instruction: Whole carrots, already topped, have tough, bitter skins that must not get into the cake. Turn them into coarse shreds with as little waste as possible.
      setting: A bakery.
    - instruction: Raw potatoes are needed as coarse shreds for rosti, with no trace of skin and little waste. Cooking comes later.
      setting: A mountain inn's kitchen.
  distractors:
    function: [hand plane, metal file, scissors]
    trade: [ladle, can opener, frying pan, saucepan]

- name: boil and drain
  trade: Cooking
  ordered: true
  steps: [[saucepan], [colander]]
  scenarios:
    - instruction: Dried penne has to be cooked in plenty of water. Deliver it with all the water drained away.
      setting: A family kitchen.
    - instruction: Shelled peas need three minutes at a rolling boil in deep water. They must then be drained at once and rinsed cold.
      setting: A canteen.
  distractors:
    function: [funnel]
    trade: [grater, whisk, chef knife, spatula, scissors]

- name: make a root puree
  trade: Cooking
  ordered: true
  steps: [[peeler], [chef knife], [saucepan], [colander], [potato masher]]
  scenarios:
    - instruction: Whole raw parsnips must become a soft, skinless crush. Take the skins off thinly while they are whole, and boil them in even chunks; no cooking water may remain when they are crushed.
      setting: A Sunday lunch kitchen.
    - instruction: Large raw yams are to top a pie as a smooth, skinless puree. Their skins come off thinly while they are whole, and they are boiled in chunks and thoroughly drained.
      setting: A pub kitchen.
  distractors:
    look: [frying pan]
    function: [rolling pin, grater]
    trade: [can opener, corkscrew, spatula]

- name: boil and crush
  trade: Cooking
  ordered: true
  steps: [[saucepan], [colander], [potato masher]]
  scenarios:
    - instruction: Skinned, diced raw swede must be boiled soft and served as a fluffy crush, with none of its cooking water.
      setting: A school kitchen.
    - instruction: Raw carrot chunks, already skinned, are to become a soft puree for a toddler. Boil them, and get rid of all the water before they are crushed.
      setting: A nursery kitchen.
  distractors:
    look: [frying pan]
    function: [rolling pin, funnel]
    trade: [chef knife, cookie cutter, spatula]

- name: make pancakes
  trade: Cooking
  ordered: true
  steps: [[whisk], [frying pan], [spatula]]
  scenarios:
    - instruction: Flour, eggs and milk sit unmixed in a jug. Turn them into lump-free drop scones, browned on both sides and too thick to toss.
      setting: A breakfast cafe.
    - instruction: Eggs and milk sit unbeaten in a dish beside sliced bread. Make French toast from a smooth mixture, golden on both sides and turned without tearing.
      setting: A guest house kitchen.
  distractors:
    look: [putty knife, brick trowel, magnifying glass]
    trade: [grater, peeler, corkscrew, chef knife, scissors]

- name: make a cheese omelette
  trade: Cooking
  ordered: true
  steps: [[whisk, grater], [frying pan], [spatula]]
  scenarios:
    - instruction: Eggs are cracked into a bowl, and the cheddar is still a block. Make an omelette filled with fine shreds and folded without tearing, with everything prepared before anything goes on the hob.
      setting: A hotel breakfast station.
    - instruction: Whole courgettes must go as shreds into a batter that is still unmixed in its bowl. Once both are ready, cook small fritters in a little oil, browned on both sides.
      setting: A vegetarian cafe.
  distractors:
    look: [putty knife, garden trowel, saucepan]
    function: [metal file]
    trade: [rolling pin, can opener]

- name: warm and serve from a tin
  trade: Cooking
  ordered: true
  steps: [[can opener], [saucepan], [ladle]]
  scenarios:
    - instruction: A large tin of soup has no ring pull. Serve it hot, dipped out in equal portions into four bowls.
      setting: A hostel kitchen.
    - instruction: A catering tin of runny custard is sealed and has no tab. It must be warmed on the hob and dipped out in even helpings over puddings.
      setting: A care home kitchen.
  distractors:
    look: [colander, wire cutters]
    function: [corkscrew]
    trade: [peeler, grater, rolling pin, chef knife, scissors]

- name: mull wine
  trade: Cooking
  ordered: true
  steps: [[corkscrew], [saucepan], [ladle]]
  scenarios:
    - instruction: A bottle of red wine still has its natural stopper driven in, and the spices are ready in a sachet. Serve it hot, dipped out into mugs.
      setting: A winter market stall.
    - instruction: Farm cider, sealed with a flush, natural stopper like that of a wine bottle, is to be warmed on the hob with whole spices. Guests should get equal helpings dipped straight from the stove.
      setting: A farmhouse on bonfire night.
  distractors:
    look: [frying pan]
    function: [can opener]
    trade: [cookie cutter, spatula, chef knife, scissors]

- name: bottle a liquid
  trade: Cooking
  ordered: false
  steps: [[ladle, funnel]]
  scenarios:
    - instruction: Cooled cordial fills a crock that is too heavy to tip. Get it into narrow-necked bottles without spills.
      setting: A preserving kitchen.
    - instruction: A wide vat of chilli sauce is too heavy to lift and has no tap. Fill a row of small-mouthed bottles from it cleanly.
      setting: A market producer's kitchen.
  distractors:
    look: [frying pan, plunger]
    function: [colander]
    trade: [whisk, chef knife, scissors]

- name: slice and brown
  trade: Cooking
  ordered: true
  steps: [[chef knife], [frying pan], [spatula]]
  scenarios:
    - instruction: A whole block of halloumi is to be served as thick slabs, browned on both sides in a little oil and turned without breaking.
      setting: A taverna kitchen.
    - instruction: A set loaf of polenta must become neat slices, crisped on both faces in butter on the hob. They are fragile and need support from beneath when turned.
      setting: A trattoria.
  distractors:
    look: [ladle, putty knife, saucepan]
    function: [peeler, scissors]
    trade: [whisk, rolling pin]

- name: skin and dice
  trade: Cooking
  ordered: true
  steps: [[peeler], [chef knife]]
  scenarios:
    - instruction: A whole butternut squash is needed as neat raw cubes. Take its skin off thinly while it is still in one piece.
      setting: A soup kitchen.
    - instruction: Whole cucumbers must become skinless batons for a dip, with the skin taken off in thin full-length ribbons.
      setting: A caterer's prep room.
  distractors:
    look: [putty knife]
    function: [grater, cookie cutter, scissors]
    trade: [whisk, rolling pin, ladle, frying pan, saucepan]

- name: make pastry shapes with cheese
  trade: Cooking
  ordered: true
  steps: [[grater], [rolling pin], [cookie cutter]]
  scenarios:
    - instruction: A hard block of cheddar must be worked as fine shreds into a ball of plain dough. The result should be thin, even, identical stars, ready for the oven.
      setting: A bakery before a party.
    - instruction: The zest of two whole lemons has to be kneaded, very finely shredded, into a lump of shortbread dough. Deliver matching stars of one thickness, unbaked.
      setting: A tea room's kitchen.
  distractors:
    look: [paint roller]
    function: [potato masher, metal file]
    trade: [ladle, frying pan, saucepan]

- name: roll and slice dough
  trade: Cooking
  ordered: true
  steps: [[rolling pin], [chef knife]]
  scenarios:
    - instruction: A rested ball of pasta dough has to become long, thin ribbons, sliced from a folded sheet. They will be cooked later.
      setting: A trattoria's pasta table.
    - instruction: A block of chilled puff pastry must become thin, even triangles with clean, straight edges. Leave them unbaked.
      setting: A patisserie.
  distractors:
    look: [paint roller]
    function: [cookie cutter, peeler]
    trade: [corkscrew, frying pan, saucepan]

- name: make shredded root cakes
  trade: Cooking
  ordered: true
  steps: [[peeler], [grater], [frying pan], [spatula]]
  scenarios:
    - instruction: Whole raw potatoes are to become hash browns, with no skin in them and little waste. The cakes of coarse shreds should be crisp on both sides and stay in one piece.
      setting: A diner.
    - instruction: Whole raw parsnips, already topped, must end up as skinless rosti. Cook the coarse shreds in butter on the hob as small, fragile cakes, golden on both faces.
      setting: A bistro kitchen.
  distractors:
    look: [ladle, putty knife]
    trade: [potato masher, can opener, corkscrew, cookie cutter]

- name: unpick stitches
  trade: Sewing
  ordered: false
  steps: [[seam ripper]]
  scenarios:
    - instruction: A line of tight machine stitching has gone in the wrong place on a silk blouse. Take it out stitch by stitch without harming the cloth.
      setting: A dressmaker's studio.
    - instruction: A company badge is machine-stitched closely onto a jacket. Get it off, leaving both badge and jacket unharmed.
      setting: A uniform store.
  distractors:
    look: [phillips screwdriver, center punch]
    function: [rotary cutter, peeler]
    trade: [ruler, pencil]

- name: thread a casing
  trade: Sewing
  ordered: false
  steps: [[safety pin]]
  scenarios:
    - instruction: A hoodie's drawstring has come right out. Work it back through its long channel with something blunt-ended that clips securely onto the cord.
      setting: A laundry room.
    - instruction: Elastic of the right length has to travel all the way round a skirt's closed waistband. Feed it through, fastened to something that locks shut and is easy to feel through the cloth; it will be joined later.
      setting: A costume workshop.
  distractors:
    look: [tweezers]
    function: [staple gun]
    trade: [seam ripper, clothes iron, scissors, pencil, spray bottle]

- name: slice straight strips
  trade: Sewing
  ordered: false
  steps: [[rotary cutter, ruler]]
  scenarios:
    - instruction: Four layers of pressed quilting cotton lie on a plain self-healing mat. Make dead straight strips exactly 50 mm wide, without lifting or marking the cloth.
      setting: A quilter's table.
    - instruction: Smooth, slippery satin lies on an unprinted self-healing mat and shifts if it is lifted. Turn it into straight 30 mm bias strips, leaving no marks on it.
      setting: A bridal workroom.
  distractors:
    look: [spirit level]
    function: [seam ripper, multimeter]
    trade: [sewing needle, safety pin, pencil, tweezers]

- name: redo a hem
  trade: Sewing
  ordered: true
  steps: [[seam ripper], [clothes iron], [sewing needle]]
  scenarios:
    - instruction: A skirt's closely machined hem must be let down. The old crease has to vanish and a sharp new one be set at the chalked line before it is invisibly stitched without a machine; the thread is already cut.
      setting: An alterations shop.
    - instruction: Curtains are too short, and their hems are tightly machined. Let them down to the chalk line, with the old fold gone and a crisp new one set before you slip-stitch them with the ready-cut thread.
      setting: A theatre wardrobe.
  distractors:
    look: [soldering iron, pencil]
    function: [rotary cutter, heat gun, staple gun, peeler]

- name: shorten a garment
  trade: Sewing
  ordered: true
  steps: [[scissors], [clothes iron], [sewing needle]]
  scenarios:
    - instruction: Trousers are 15 cm too long, and both the trimming line and the fold are chalked. Remove the excess, and set a crisp fold before blind-stitching it without a machine.
      setting: A tailor's shop.
    - instruction: A linen sleeve is to become a short one, along lines that are already chalked. The raw edge must be turned under in a sharp, steamed crease and then slip-stitched.
      setting: A home workroom.
  distractors:
    look: [center punch, hand plane, pencil]
    function: [soldering iron, wire cutters, seam ripper]

- name: attach a button
  trade: Sewing
  ordered: true
  steps: [[sewing needle], [scissors]]
  scenarios:
    - instruction: A coat's button has come off, and a length of thread is ready. Put the button back on and leave no tails hanging.
      setting: A hotel's valet room.
    - instruction: A teddy bear has a small split along one side, and a length of thread is ready. Close it invisibly and snip the ends flush.
      setting: A toy hospital.
  distractors:
    look: [center punch, pencil, safety pin]
    trade: [clothes iron, ruler, tape measure]

- name: replace waistband elastic
  trade: Sewing
  ordered: true
  steps: [[seam ripper], [safety pin], [sewing needle]]
  scenarios:
    - instruction: The slack elastic in a pair of pyjamas lies loose inside a closely machined casing. Open a few stitches, feed the ready-sized new elastic round on something that locks shut, and close up with the ready-cut thread.
      setting: A family's mending corner.
    - instruction: A bag's cord channel was machined shut at one end by mistake. Open those stitches, work the cord through on something that clips onto it, and secure the opening with a few new stitches of ready-cut thread.
      setting: A craft stall.
  distractors:
    look: [soldering iron, pencil]
    function: [rotary cutter, rivet gun]
    trade: [ruler, tape measure]

- name: prepare patchwork pieces
  trade: Sewing
  ordered: true
  steps: [[clothes iron], [rotary cutter, ruler]]
  scenarios:
    - instruction: Badly creased cotton is to become exact 100 mm squares, which will be true only if it is perfectly smooth first. Slice them on the plain self-healing mat without lifting or marking the fabric.
      setting: A patchwork class.
    - instruction: Crumpled linen must yield straight 40 mm bindings, and any wrinkle would spoil their width. It has to stay lying on the unprinted self-healing mat while it is sliced, with no marks made.
      setting: A bookbinder's studio.
  distractors:
    look: [spirit level]
    function: [seam ripper, multimeter]
    trade: [sewing needle, safety pin, tweezers]

- name: make a fused patch
  trade: Sewing
  ordered: true
  steps: [[pencil], [scissors], [clothes iron]]
  scenarios:
    - instruction: A leaf template is to be traced on the paper backing of fusible fabric. Snip the shape out and bond it permanently to a tote bag, without stitches.
      setting: A school textiles room.
    - instruction: A worn knee needs an oval of hot-melt mending fabric, its outline drawn round a template on the backing. Snip it out and bond it on, with no stitching.
      setting: A repair cafe.
  distractors:
    look: [sewing needle, pruning shears]
    function: [seam ripper, soldering iron]
    trade: [ruler, magnifying glass]

- name: remove embroidery
  trade: Sewing
  ordered: true
  steps: [[seam ripper], [tweezers]]
  scenarios:
    - instruction: A name is densely machine-embroidered on a shirt. Sever its stitches without harming the cloth, and pluck out the remaining wisps, which are too short for fingers.
      setting: A workwear supplier.
    - instruction: A buttonhole was closely machined in the wrong place, though not yet opened. Undo it without damaging the fabric, and pull out every fragment of thread too tiny to pinch.
      setting: A shirtmaker's workroom.
  distractors:
    look: [soldering iron, center punch]
    function: [rotary cutter, peeler]
    trade: [ruler, pencil]

- name: collect dry debris
  trade: Cleaning
  ordered: false
  steps: [[broom, dustpan]]
  scenarios:
    - instruction: Dry rice has spilled all over a tiled floor. Get it all into the bin, without water or power.
      setting: A grocery aisle.
    - instruction: Hair clippings cover the floor at closing time. Gather them and lift them into the bin, keeping the floor dry.
      setting: A barber's shop.
  distractors:
    look: [paintbrush, mop]
    function: [sponge, wire brush]
    trade: [spray bottle, bucket]

- name: wash a hard floor
  trade: Cleaning
  ordered: false
  steps: [[mop, bucket]]
  scenarios:
    - instruction: A swept vinyl corridor is covered in muddy footprints, and the tap is far away. Wash it with soapy water while standing upright.
      setting: A school corridor.
    - instruction: Sticky lemonade has dried over a large tiled floor that is otherwise clean. Wash it without kneeling, with rinsing water kept beside you.
      setting: A cafe after closing.
  distractors:
    look: [broom, garden rake]
    function: [dustpan, wire brush, funnel]
    trade: [plunger]

- name: clear and wash a floor
  trade: Cleaning
  ordered: true
  steps: [[broom, dustpan], [mop, bucket]]
  scenarios:
    - instruction: A hall floor is strewn with dry crumbs and confetti, with sticky drink stains underneath. The litter must be in the bin before any water is fetched; wash the floor standing up.
      setting: A village hall after a party.
    - instruction: A tiled shop floor is covered in dry soil over ground-in footprints. Bin all the loose dirt before any water is drawn, and leave the floor washed without kneeling.
      setting: A florist's shop.
  distractors:
    look: [garden rake, paintbrush, colander]
    function: [wire brush, funnel]
    trade: [plunger]

- name: clean glass
  trade: Cleaning
  ordered: true
  steps: [[spray bottle], [squeegee]]
  scenarios:
    - instruction: A big mirror has a light film of dust and needs no rubbing. Mist it with cleaning solution and draw it off without streaks or lint.
      setting: A dance studio.
    - instruction: A glass shower screen needs its daily going-over, with no rubbing. It should get a fine mist of diluted vinegar and be left dry and streak-free, without cloths.
      setting: A hotel bathroom.
  distractors:
    look: [paint roller, garden rake, blowtorch]
    function: [mop, dustpan]
    trade: [putty knife]

- name: wash dirty glass
  trade: Cleaning
  ordered: true
  steps: [[bucket], [sponge], [squeegee]]
  scenarios:
    - instruction: A shop window is spattered with dried mud, and there is no tap nearby. Bring several litres of suds, rub the glass with something soft that holds plenty of water, and leave it dry and streak-free.
      setting: A high street at dawn.
    - instruction: A conservatory's low panes are green with grime. Carry soapy water out to them, loosen the dirt with something soft and absorbent, and finish without streaks or lint.
      setting: A back garden.
  distractors:
    look: [sanding block, garden rake, colander]
    function: [broom, dustpan, wire brush]

- name: scour a rough surface
  trade: Cleaning
  ordered: true
  steps: [[bucket], [scrubbing brush]]
  scenarios:
    - instruction: Stone steps far from any tap are slippery with algae. Bring soapy water and scour them with stiff bristles that will not scratch or leave rust.
      setting: A churchyard.
    - instruction: A rubber stable mat has muck ground into its ribs, and no hose reaches it. Fetch several litres of disinfectant and work it in hard, on your knees, with stiff non-metal bristles.
      setting: A riding school.
  distractors:
    look: [wire brush, sanding block, paintbrush, colander]
    function: [dustpan, garden rake]

- name: treat a stained surface
  trade: Cleaning
  ordered: true
  steps: [[spray bottle], [scrubbing brush], [sponge]]
  scenarios:
    - instruction: Grout lines on a wall are black with mould. They need a fine mist of cleaner, hard work with stiff non-metal bristles, and the residue wiped off with something soft and absorbent.
      setting: A shower room.
    - instruction: A canvas chair seat has a ground-in stain. Mist it with remover, work it out of the weave with stiff non-metal bristles, and soak up the dirty foam.
      setting: A hotel terrace.
  distractors:
    look: [wire brush, sanding block, oil can, paintbrush]
    function: [dustpan, mop]

- name: refill and mist
  trade: Cleaning
  ordered: true
  steps: [[funnel], [spray bottle]]
  scenarios:
    - instruction: Leaf cleaner comes in a wide-mouthed drum and must be applied as a fine mist from a narrow-necked dispenser, which is empty. Treat the lobby plants without spilling any; no wiping is needed.
      setting: A hotel lobby.
    - instruction: No-wipe sanitiser has to get from a wide jug, without spills, into an empty narrow-necked dispenser. Leave the gym mats covered in a fine mist of it.
      setting: A gymnasium.
  distractors:
    look: [oil can, blowtorch]
    function: [colander]
    trade: [dustpan, scrubbing brush, sponge]

- name: lift hardened deposits
  trade: Cleaning
  ordered: true
  steps: [[putty knife], [broom, dustpan]]
  scenarios:
    - instruction: Blobs of dried plaster are stuck all over a smooth concrete floor. Pop them off with a thin, flexible blade and get all the bits into the bin, dry.
      setting: A house after the plasterers have left.
    - instruction: Candle wax has set in puddles across a stone floor. Lift it with a broad, blunt blade and bin the scattered flakes, using no water.
      setting: A chapel after a vigil.
  distractors:
    look: [mop, chef knife, paintbrush]
    function: [sponge, squeegee]
    trade: [bucket]

- name: deal with an overflow
  trade: Cleaning
  ordered: false
  steps: [[plunger, mop, bucket]]
  scenarios:
    - instruction: A clogged sink has overflowed across a tiled floor. Shift the soft blockage by suction, and take up the water from the floor while standing, carrying it to an outside drain.
      setting: A canteen's wash-up area.
    - instruction: A shower's outlet is plugged with soap, and the changing room is awash. Free the outlet with pressure and suction, and soak up the flood without kneeling so that it can be carried away.
      setting: A football club.
  distractors:
    look: [broom, garden rake]
    function: [dustpan, wire brush, bicycle pump]
    trade: [putty knife]

- name: inflate a tire
  trade: Vehicle repair
  ordered: false
  steps: [[bicycle pump]]
  scenarios:
    - instruction: A bike's tires have gone soft over the winter but have no leaks. Bring them up to pressure.
      setting: A garden shed.
    - instruction: A wheelbarrow's pneumatic wheel is sound but nearly empty. Make it firm again.
      setting: A stable yard.
  distractors:
    function: [plunger, spray bottle]
    trade: [car jack, oil can, bucket, sponge, bench vise]

- name: lubricate a pivot
  trade: Vehicle repair
  ordered: false
  steps: [[oil can]]
  scenarios:
    - instruction: A clean bike chain squeaks. Put a single drop of lubricant on each link.
      setting: A cycle courier's depot.
    - instruction: A van's door hinges creak. Get a few drops of lubricant precisely into each pivot without dismantling anything.
      setting: A delivery yard.
  distractors:
    look: [watering can, blowtorch]
    function: [funnel]
    trade: [bicycle pump, car jack, bucket, bench vise]

- name: remove a road wheel
  trade: Vehicle repair
  ordered: true
  steps: [[lug wrench], [car jack]]
  scenarios:
    - instruction: A hatchback stands chocked on firm ground with a flat front wheel. Its nuts are very tight and the wheel would spin if it were off the ground; get the wheel off.
      setting: A lay-by.
    - instruction: A chocked trailer has no brakes, so its wheels turn freely once raised, and their nuts are very tight. Take one wheel off for repair.
      setting: A boat yard.
  distractors:
    function: [tire lever, pipe wrench, phillips screwdriver]
    trade: [bicycle pump, bucket, sponge]

- name: change an inner tube
  trade: Vehicle repair
  ordered: true
  steps: [[tire lever], [bicycle pump]]
  scenarios:
    - instruction: A bike wheel is off the frame, with a punctured tube under a bead too tight for thumbs. Fit the new tube without scratching the rim and make the wheel ready to ride.
      setting: A roadside on a cycling tour.
    - instruction: A wheelchair's quick-release wheel is off and needs its new inner tube; the bead will not come over the rim with fingers alone. Leave it at full pressure, with the rim unmarked.
      setting: A mobility workshop.
  distractors:
    look: [hex key]
    function: [car jack, spray bottle]
    trade: [socket wrench, multimeter, bench vise]

- name: mend a nutted wheel
  trade: Vehicle repair
  ordered: true
  steps: [[adjustable wrench], [tire lever], [bicycle pump]]
  scenarios:
    - instruction: A roadster's punctured wheel is held in the frame by axle nuts of an odd size, and its bead is too tight for thumbs. With the wheel out, fit a new tube and bring it to pressure.
      setting: A town bike shop.
    - instruction: A sack truck's flat wheel must come off its axle, where a nut of unknown size holds it, before the tight bead can be prised off without scratching the rim. Fit the new tube and leave it firm.
      setting: A warehouse.
  distractors:
    look: [crowbar]
    function: [car jack, phillips screwdriver, spray bottle]
    trade: [flashlight, funnel]

- name: patch an inner tube
  trade: Vehicle repair
  ordered: true
  steps: [[tire lever], [sanding block], [bicycle pump]]
  scenarios:
    - instruction: A loose bike wheel has a thorn showing where it is punctured, and a bead too tight for thumbs. The patch will stick only to roughened rubber; mend the tube and leave the wheel ready to ride.
      setting: A towpath.
    - instruction: A pram wheel, already off, has a tack marking its puncture and a very tight bead. Repair the tube with a glued patch, which needs a scuffed surface, and make the wheel firm again.
      setting: A family garage.
  distractors:
    look: [hex key, sponge]
    function: [angle grinder]
    trade: [socket wrench, oil can, funnel]

- name: drain and refill
  trade: Vehicle repair
  ordered: true
  steps: [[bucket], [socket wrench], [funnel]]
  scenarios:
    - instruction: A generator's old coolant will gush out as soon as its six-sided drain plug, sunk in a deep well, is loosened. Catch it all, close up, and refill through the narrow neck from a wide drum without spills.
      setting: A farm's machinery shed.
    - instruction: A tractor's gearbox, with plenty of room beneath, has a six-sided drain bolt down a deep recess. Let none of the old fluid reach the ground, and get the new fluid from a wide jug into the small filler hole cleanly.
      setting: A tractor dealer's workshop.
  distractors:
    look: [colander]
    function: [pipe wrench, phillips screwdriver]
    trade: [car jack, bicycle pump, crowbar]

- name: service a spark plug
  trade: Vehicle repair
  ordered: true
  steps: [[socket wrench], [wire brush]]
  scenarios:
    - instruction: A spark plug sits at the bottom of a deep, narrow well with its lead already off. Get it out and scour the carbon from its tip.
      setting: A classic motorcycle garage.
    - instruction: A battery's earth bolt has a six-sided head sunk in a recess that open jaws will not enter. Take it out and scour the rust from the contact face under it with steel bristles.
      setting: A van depot.
  distractors:
    look: [paintbrush]
    function: [pipe wrench, phillips screwdriver]
    trade: [car jack, bicycle pump, tire lever]

- name: free and clean a hub
  trade: Vehicle repair
  ordered: true
  steps: [[lug wrench], [car jack], [wire brush]]
  scenarios:
    - instruction: A chocked saloon stands on its wheels, whose nuts are too tight to undo once they are free to spin. Take one wheel off and scour the rust from the hub face behind it.
      setting: A driveway.
    - instruction: A caravan's unbraked wheel spins freely when raised and has very tight nuts; the other wheel is chocked. The studs hidden behind it must be scoured free of rust.
      setting: A caravan storage site.
  distractors:
    look: [paintbrush]
    function: [tire lever, pipe wrench]
    trade: [bicycle pump, needle nose pliers, bench vise]

- name: retract a brake piston
  trade: Vehicle repair
  ordered: true
  steps: [[lug wrench], [car jack], [socket wrench], [c clamp]]
  scenarios:
    - instruction: A chocked hatchback stands on its wheels, with nuts too tight to undo in the air; a stand is ready to go under it. Behind the front wheel, the brake housing must come off its small recessed six-sided bolts and have its piston pressed slowly back by a threaded squeeze.
      setting: A home garage.
    - instruction: A chocked van, still on the ground with very tight wheel nuts, needs room made for thicker brake pads; a stand is ready. The brake body is held by small recessed six-sided bolts, and once it is free its piston has to be squeezed steadily home.
      setting: A fleet workshop.
  distractors:
    look: [pipe cutter]
    function: [tire lever, phillips screwdriver]
    trade: [bicycle pump, funnel, hacksaw]

- name: replace a brake cable
  trade: Vehicle repair
  ordered: true
  steps: [[hex key], [wire cutters]]
  scenarios:
    - instruction: A new bike brake cable is threaded and pulled taut, but its pinch bolt, which has a six-sided recess, is still loose. Secure it and then clip off the long surplus.
      setting: A cycle workshop.
    - instruction: A scooter's new throttle cable is at the right tension in an anchor whose loose fastener has a six-sided recess. Lock it there, after which the spare length must be nipped off.
      setting: A scooter repair stall.
  distractors:
    function: [flat screwdriver, lug wrench, pipe wrench]
    trade: [car jack, bicycle pump, bucket, sponge]

- name: tighten and wash a bike
  trade: Vehicle repair
  ordered: false
  steps: [[hex key, sponge, bucket]]
  scenarios:
    - instruction: A muddy bike has a loose saddle, whose bolt has a six-sided recess. Leave the saddle tight and the frame washed in several litres of suds with something soft and absorbent; there is no hose.
      setting: A mountain bike trail centre.
    - instruction: A grimy motorcycle has a rattling panel whose fasteners have six-sided recesses. Cure the rattle, and wash the bodywork in several litres of suds with something soft that will not scratch.
      setting: A motorcycle valeting bay.
  distractors:
    look: [sanding block, colander]
    function: [lug wrench]
    trade: [car jack, bicycle pump, multimeter, flashlight]

- name: adjust and lubricate gears
  trade: Vehicle repair
  ordered: false
  steps: [[phillips screwdriver, oil can]]
  scenarios:
    - instruction: A bike's derailleur overshoots because its small cross-head limit adjuster is set wrong, and its clean pivots are dry. Put both right.
      setting: A cycle hire shop.
    - instruction: A van's bonnet catch has a loose cross-head fixing, and its clean hinges squeak for want of a few drops of lubricant. Cure both faults.
      setting: A courier's yard.
  distractors:
    look: [watering can]
    function: [lug wrench, socket wrench]
    trade: [bicycle pump, multimeter, bucket, flashlight]
