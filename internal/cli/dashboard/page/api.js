// The server gives up after 20 seconds.
const timeout = 25_000;

/**
 * Reads a path, or posts to it. An error has the server's own words.
 * @template T
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function call(path, body) {
  const request = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, { ...request, signal: AbortSignal.timeout(timeout) }).catch(() => {
    throw new Error("kubectl fleetroll dashboard does not answer");
  });
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** @type {(error: unknown) => string} */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
