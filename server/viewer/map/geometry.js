// Boxes and polygons. A box is a group or a siege piece: x, y, heading, depth and width.

export const RADIANS = Math.PI / 180;

// The world position of a point that is given in metres ahead of a pose, and to its right.
export function localToWorld({ x, y, heading }, ahead, right) {
  const [across, down] = [Math.cos(heading * RADIANS), Math.sin(heading * RADIANS)];
  return [x + across * ahead - down * right, y + down * ahead + across * right];
}

// The first corner is also the last.
export const cornersOf = (box) => [[1, 1], [1, -1], [-1, -1], [-1, 1], [1, 1]].map(([ahead, right]) => localToWorld(box, (ahead * box.depth) / 2, (right * box.width) / 2));

export function boxContains(box, x, y, margin) {
  const [ahead, right] = localToWorld({ x: 0, y: 0, heading: -box.heading }, x - box.x, y - box.y);
  return Math.abs(ahead) < box.depth / 2 + margin && Math.abs(right) < box.width / 2 + margin;
}

// The least x and y of some points, and then the greatest.
export const boundsOf = (points) => [Math.min, Math.max].flatMap((extreme) => [0, 1].map((axis) => extreme(...points.map((point) => point[axis]))));

export function polygonContains(corners, x, y) {
  const crossings = corners.filter(([x0, y0], index) => {
    const [x1, y1] = corners.at(index - 1);
    return y0 > y !== y1 > y && x < x0 + ((x1 - x0) * (y - y0)) / (y1 - y0);
  });
  return crossings.length % 2 === 1;
}
