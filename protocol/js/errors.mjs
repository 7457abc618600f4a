// The error that the client gives.

export class ServerError extends Error {
  constructor(code, message, { actor = null, at = null } = {}) {
    super(message);
    this.name = "ServerError";
    this.code = code;
    this.actor = actor;
    this.at = at;
  }
}
