import { vi } from 'vitest';

// Test files share a process, so that libraries load once. The project's own modules start anew in each.
vi.resetModules();
