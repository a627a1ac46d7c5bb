// Follows lines through an edit, to hold the reader's place and the choices of a playthrough.

/** @import { Story } from "page/story.js" */

/** @type {(old: Story, now: Story) => Mover} */
export function mover(old, now) {
  return ([oldFile, line]) => {
    const file = now.fileIds.get(old.files[oldFile]?.name);
    return file === undefined ? undefined : [file, follow(old.lines(oldFile), now.lines(file), line - 1) + 1];
  };
}

/**
 * A line goes where most of its neighbours' text is now. One that was reworded follows those alone.
 * @type {(before: string[], after: string[], index: number) => number}
 */
function follow(before, after, index) {
  const weights = [1, 2, 3, 7, 3, 2, 1];
  let [best, bestScore] = [Math.min(index, after.length - 1), 0];
  for (let candidate = 0; candidate < after.length; candidate++) {
    let score = 0;
    weights.forEach((weight, step) => {
      const text = before[index + step - 3];
      if (text !== undefined && text === after[candidate + step - 3]) score += text.trim() ? weight : weight / 10;
    });
    const isNearer = Math.abs(candidate - index) < Math.abs(best - index);
    if (score > bestScore || (score === bestScore && isNearer)) [best, bestScore] = [candidate, score];
  }
  return best;
}
