// The WebSocket and TCP transports. Each takes event handlers, and returns `send` and `close`.

const PREFIX = 4;

function overWebSocket(url, { opened, received, closed }) {
  const socket = new WebSocket(url);
  socket.binaryType = "arraybuffer";
  socket.onopen = opened;
  socket.onmessage = ({ data }) => received(new Uint8Array(data));
  socket.onclose = socket.onerror = closed;
  // A message sent while the socket is closing is dropped. The caller learns of it from `closed`.
  const send = (bytes) => socket.readyState === WebSocket.OPEN && socket.send(bytes);
  return { send, close: () => socket.close() };
}

async function overTcp(url, { opened, received, closed }) {
  const { connect } = await import(url.protocol === "tls:" ? "node:tls" : "node:net");
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const socket = connect({ host, port: Number(url.port || 7700) }, opened).setNoDelay().setKeepAlive(true);
  let chunks = [];
  let held = 0;
  let wanted = PREFIX;
  socket.on("data", (chunk) => {
    chunks.push(chunk);
    held += chunk.length;
    if (held < wanted) return;
    let bytes = Buffer.concat(chunks);
    for (;;) {
      wanted = PREFIX + (bytes.length < PREFIX ? 0 : bytes.readUInt32BE(0));
      if (bytes.length < wanted) break;
      received(bytes.subarray(PREFIX, wanted));
      bytes = bytes.subarray(wanted);
    }
    chunks = [bytes];
    held = bytes.length;
  });
  socket.on("error", closed).on("close", closed);
  return {
    send(bytes) {
      const prefix = Buffer.alloc(PREFIX);
      prefix.writeUInt32BE(bytes.length);
      socket.write(Buffer.concat([prefix, bytes]));
    },
    close: () => socket.destroy(),
  };
}

export async function open(url, handlers) {
  if (!/^(tcp|tls|wss?):\/\//.test(url)) {
    throw new TypeError(`"${url}" should be ws://host:port/ws, or in Node tcp://host:port`);
  }
  const parsed = new URL(url);
  if (!parsed.protocol.startsWith("ws")) return overTcp(parsed, handlers);
  if (!globalThis.WebSocket) throw new TypeError("there is no WebSocket here: use tcp://, or Node 22");
  return overWebSocket(parsed, handlers);
}
