// With its telemetry off, promptfoo still reports that it is off. This keeps it on the machine.

const { Socket } = require("node:net");

const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = first?.host ?? (typeof second === "string" ? second : "localhost");
  if (["127.0.0.1", "localhost"].includes(host)) return connect.apply(this, args);
  process.nextTick(() => this.destroy(new Error(`the tests do not connect to ${host}`)));
  return this;
};
