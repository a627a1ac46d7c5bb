// Pans and zooms a drawing, by pointer, wheel and pinch.

const [LEAST, MOST] = [0.05, 2.5];
const [BARELY_READABLE, READABLE] = [0.55, 0.8];
const MARGIN = 28;
/** A press that moves less is a click. */
const DRAG_PIXELS = 4;

/** @typedef {{x: number, y: number, scale: number}} Pose */

/**
 * @param {SVGSVGElement} frame
 * @param {SVGGElement} world
 */
export function camera(frame, world) {
  /** @type {Pose} */
  let pose = { x: 0, y: 0, scale: 1 };
  /** @type {Map<number, {x: number, y: number}>} */
  const pointers = new Map();
  let dragged = 0;

  /** @param {Partial<Pose>} change */
  function set(change) {
    Object.assign(pose, change);
    world.setAttribute("transform", `translate(${pose.x} ${pose.y}) scale(${pose.scale})`);
  }

  /** @type {(factor: number, clientX?: number, clientY?: number) => void} */
  function zoom(factor, clientX, clientY) {
    const { left, top, width, height } = frame.getBoundingClientRect();
    const [x, y] = [
      clientX === undefined ? width / 2 : clientX - left,
      clientY === undefined ? height / 2 : clientY - top,
    ];
    const scale = Math.min(Math.max(pose.scale * factor, LEAST), MOST);
    set({ x: x - ((x - pose.x) * scale) / pose.scale, y: y - ((y - pose.y) * scale) / pose.scale, scale });
  }

  /** Shows all of it, or if that is too small and it `mustBeRead`, its top. @type {(bounds: Frame, mustBeRead?: boolean) => void} */
  function fit([x, y, width, height], mustBeRead = false) {
    const room = frame.getBoundingClientRect();
    const whole = Math.min((room.width - 2 * MARGIN) / width, (room.height - 2 * MARGIN) / height, 1.1);
    const scale = mustBeRead && whole < BARELY_READABLE ? READABLE : Math.max(whole, LEAST);
    set({
      x: room.width / 2 - (x + width / 2) * scale,
      y: Math.max((room.height - height * scale) / 2, MARGIN) - y * scale,
      scale,
    });
  }

  /** Centres a box that isn't wholly in sight. @param {Frame} box */
  function reveal([x, y, width, height]) {
    const room = frame.getBoundingClientRect();
    const [left, top] = [pose.x + x * pose.scale, pose.y + y * pose.scale];
    if (left < 0 || left + width * pose.scale > room.width) set({ x: room.width / 2 - (x + width / 2) * pose.scale });
    if (top < 0 || top + height * pose.scale > room.height) set({ y: room.height / 2 - (y + height / 2) * pose.scale });
  }

  frame.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      if (event.ctrlKey || event.metaKey)
        zoom(Math.exp(-Math.max(Math.min(event.deltaY, 25), -25) / 100), event.clientX, event.clientY);
      else set({ x: pose.x - event.deltaX, y: pose.y - event.deltaY });
    },
    { passive: false },
  );
  frame.addEventListener("pointerdown", ({ pointerId, clientX, clientY, button }) => {
    if (button === 0) pointers.set(pointerId, { x: clientX, y: clientY });
    dragged = 0;
  });
  frame.addEventListener("pointermove", ({ pointerId, clientX: x, clientY: y, buttons }) => {
    const last = pointers.get(pointerId);
    if (!last || !buttons) return void pointers.delete(pointerId);
    dragged += Math.hypot(x - last.x, y - last.y);
    if (dragged > DRAG_PIXELS) frame.setPointerCapture(pointerId);
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    if (other)
      zoom(
        Math.hypot(x - other.x, y - other.y) / (Math.hypot(last.x - other.x, last.y - other.y) || 1),
        other.x,
        other.y,
      );
    else set({ x: pose.x + x - last.x, y: pose.y + y - last.y });
    pointers.set(pointerId, { x, y });
  });
  frame.addEventListener("pointerup", ({ pointerId }) => pointers.delete(pointerId));
  frame.addEventListener("pointercancel", ({ pointerId }) => pointers.delete(pointerId));
  frame.addEventListener("click", (event) => event.detail > 0 && dragged > DRAG_PIXELS && event.preventDefault());
  frame.addEventListener("dragstart", (event) => event.preventDefault());

  /** From now on it moves this pose, which the caller may keep. @param {Pose} kept */
  function use(kept) {
    pose = kept;
    set({});
  }

  return { zoom, fit, reveal, use };
}
