#!/bin/bash
#SBATCH --job-name=mpilab
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=4
#SBATCH --exclusive
#SBATCH --time=00:15:00

# Load the MPI that mpilab was built with, and submit from a folder that all nodes share.
# module load mpich
set -e

# "srun --mpi=list" gives the choices: usually pmi2 for MPICH, and pmix for Open MPI.
launcher=${LAUNCHER:-srun --mpi=pmi2 --distribution=cyclic}

mpilab doctor --launcher "$launcher"
mpilab time --launcher "$launcher" --ranks 2,4,8,16 --out "timing-$SLURM_JOB_ID"
