// Read a file that the reader chose. What is thrown here is a sentence for them.

const MEGABYTES = 20; // as much as the grader reads

export async function readJSON(file: File, what: string) {
  if (file.size > MEGABYTES * 1e6) throw new Error(`it is larger than ${MEGABYTES} MB.`);
  const text = await file.text();
  if (!text.trim()) throw new Error("it is empty.");
  try {
    return JSON.parse(text) ?? {};
  } catch {
    throw new Error(`it is not ${what} in UTF-8, or it is cut off or damaged.`);
  }
}

export const refusal = (file: File, error: unknown) =>
  `${file.name} was not opened, and nothing has changed: ${(error as Error).message}`;
