import { defineConfig } from "@playwright/test";

export default defineConfig({
  outputDir: "../../test-results",
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: process.env.CI ? 30_000 : 15_000 },
  use: {
    launchOptions: { executablePath: process.env.CHROMIUM || undefined },
    viewport: { width: 1440, height: 900 },
    actionTimeout: 20_000,
    permissions: ["clipboard-read", "clipboard-write"],
    serviceWorkers: "block",
  },
});
