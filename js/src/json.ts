// `JSON.stringify` writes a Map, a Set or an Error as `{}` and NaN as `null`, so a rule about one
// would check nothing. It also refuses a bigint or a cycle, which a tool may well return.

/** Marks a string that stands for a number. No trace can foresee it. */
const NUMBER = `number${Math.random().toString(36).slice(2)}:`;
const MARKED = new RegExp(`"${NUMBER}([^"]*)"`, "g");

export function stringify(root: unknown): string {
  const ancestors: { original: object; written: object }[] = [];
  function replace(this: unknown, _key: string, value: unknown): unknown {
    if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) {
      return `${NUMBER}${value}`;
    }
    if (typeof value !== "object" || value === null) return value;
    while (ancestors.length > 0 && ancestors.at(-1)?.written !== this) ancestors.pop();
    if (ancestors.some(({ original }) => original === value)) return "[Circular]";
    const written = plain(value);
    ancestors.push({ original: value, written });
    return written;
  }
  return JSON.stringify(root, replace).replace(MARKED, "$1");
}

/** Unlike `instanceof`, this knows the objects of another realm, such as Jest's. */
export function tag(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

function plain(value: object): object {
  switch (tag(value)) {
    case "Map":
      return Object.fromEntries(value as Map<PropertyKey, unknown>);
    case "Set":
      return [...(value as Set<unknown>)];
    case "Error":
      return { ...value, name: (value as Error).name, message: (value as Error).message };
    default:
      return value;
  }
}
